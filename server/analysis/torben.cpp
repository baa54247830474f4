#include "server/analysis/torben.hpp"

#include "common/statistics/rounding.hpp"
#include "server/analysis/quantiles.hpp"

namespace teravox {

TorbenResult torben_median(Job& job, const CubeBox& input, const Summary& summary) {
  TorbenResult result{std::nan(""), {}};
  if (summary.count == 0) return result;
  const Index half = (summary.count + 1) / 2;
  TorbenIteration step{.min = summary.min, .max = summary.max, .counts = {}};
  while (true) {
    job.begin("guess " + std::to_string(result.trace.size() + 1));
    step.guess = (step.min + step.max) / 2;
    step.counts = job.merged(
        TorbenStep{input, {float_at_or_below(step.guess), float_at_or_above(step.guess)}});
    result.trace.push_back(step);
    if (step.counts.less <= half && step.counts.greater <= half) break;
    if (step.counts.less > step.counts.greater) {
      step.max = step.counts.max_less;
    } else {
      step.min = step.counts.min_greater;
    }
  }
  const auto value_at = [&](Index rank) -> double {
    if (rank < step.counts.less) return step.counts.max_less;
    return rank < step.counts.less + step.counts.equal ? step.guess : step.counts.min_greater;
  };
  const QuantileRanks ranks(summary.count, 0.5);
  result.median = ranks.mix(value_at(ranks.lower), value_at(ranks.upper));
  return result;
}

}  // namespace teravox
