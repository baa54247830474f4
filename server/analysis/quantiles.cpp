#include "server/analysis/quantiles.hpp"
#include "common/statistics/sampling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace teravox {

void check_percentiles(const std::vector<double>& percentiles) {
  constexpr int most_percentiles = 1001;
  if (std::ssize(percentiles) > most_percentiles)
    throw field_error("percentiles", fmt::format(" takes {} at the most", most_percentiles));
  for (const double percent : percentiles) {
    if (percent < 0 || percent > 100 || std::isnan(percent)) {
      throw field_error("percentiles",
                        fmt::format(" must be from 0 to 100, and one is {}", percent),
                        Fault::usage);
    }
  }
}

std::vector<float> sample_values(Job& job, const CubeBox& input) {
  std::vector<float> sample;
  for (const std::vector<float>& part : job.run(SampleStep{input, sample_size(input.box)}))
    sample.insert(sample.end(), part.begin(), part.end());
  return sample;
}

std::vector<float> sample_values(Job& job, const PlacedCube& placed) {
  const auto found = findings_for(job, placed);
  return found ? found->sample : sample_values(job, placed.cube_box());
}

QuantileRanks::QuantileRanks(Index count, double fraction) {
  const double place = static_cast<double>(count - 1) * fraction;
  lower = static_cast<Index>(place);
  weight = place - static_cast<double>(lower);
  upper = weight > 0 ? lower + 1 : lower;
}

double QuantileRanks::mix(double at_lower, double at_upper) const {
  // NumPy's own forms, so that the last bit agrees too.
  if (weight == 0.5) return (at_lower + at_upper) / 2;
  const double rise = at_upper - at_lower;
  return weight < 0.5 ? at_lower + rise * weight : at_upper - rise * (1 - weight);
}

QuantileFinder::QuantileFinder(Job& job, const CubeBox& input, Measure measure,
                               std::vector<float> sample)
    : job_(job), cube_box_(input), measure_(measure), sample_(std::move(sample)) {
  for (float& value : sample_) value = measure.of(value);
}

double QuantileFinder::quantile(double fraction) {
  const auto is_covered = [&] {
    const QuantileRanks ranks(count(), fraction);
    return count() == 0 || (is_bracketed(ranks.lower) && is_bracketed(ranks.upper));
  };
  if (!candidates_ || !is_covered()) bracket_around(fraction);
  if (count() == 0) return std::nan("");
  const QuantileRanks ranks(count(), fraction);
  const Selected lower = value_at(ranks.lower);
  return ranks.mix(lower.value,
                   ranks.upper < lower.ranks_end ? lower.value : value_at(ranks.upper).value);
}

void QuantileFinder::bracket_around(double fraction) {
  // The wanted value's rank in the sample is binomial. Four sigma miss once in 16,000 times.
  const auto size = static_cast<double>(sample_.size());
  const double margin = 4 * std::sqrt(size * fraction * (1 - fraction)) + 4;
  const auto sample_at = [&](double place, float beyond) {
    if (place < 0 || place >= size) return beyond;
    const auto nth = sample_.begin() + static_cast<Index>(place);
    std::ranges::nth_element(sample_, nth);
    return *nth;
  };
  bracket_ = {sample_at(size * fraction - margin, -infinity),
              sample_at(size * fraction + margin, infinity)};
  counted_.clear();
  candidates_.emplace(job_.cluster());
  outcome_ = job_.merged(BracketStep{cube_box_, measure_, bracket_, candidates_->id()});
  ++passes_;
}

bool QuantileFinder::is_bracketed(Index rank) const {
  return rank >= outcome_.counts.below && rank < count() - outcome_.counts.above;
}

QuantileFinder::Selected QuantileFinder::value_at(Index rank) {
  const BracketCounts& counts = outcome_.counts;
  const std::uint32_t low = order_key(bracket_.low);
  const std::uint32_t high = order_key(bracket_.high);
  const Index through_high = counts.valid - counts.above;
  if (rank < counts.below)
    return select(rank, 0, KeyRange::spanning(order_key(-infinity), low - 1), 0);
  if (rank < counts.through_low) return {bracket_.low, counts.through_low};
  if (rank < counts.through_low + counts.inside) {
    const HoldingId kept = outcome_.kept_all && candidates_ ? candidates_->id() : 0;
    return select(rank, counts.through_low, KeyRange::spanning(low + 1, high - 1), kept);
  }
  if (rank < through_high) return {bracket_.high, through_high};
  return select(rank, through_high, KeyRange::spanning(high + 1, order_key(infinity)), 0);
}

QuantileFinder::Selected QuantileFinder::select(Index rank, Index before, KeyRange key_range,
                                                HoldingId candidates) {
  for (std::size_t depth = 0;; ++depth) {
    const bool known = depth < counted_.size() &&
                       counted_[depth].first.key_range.first == key_range.first &&
                       counted_[depth].first.key_range.last == key_range.last;
    if (!known) {
      const CountKeysStep step{cube_box_, measure_, key_range, candidates};
      counted_.resize(depth);
      counted_.emplace_back(step, job_.merged(step));
      passes_ += candidates == 0 ? 1 : 0;
    }
    const std::vector<Index>& slots = counted_[depth].second.slots;
    std::uint32_t slot = 0;
    for (; before + slots.at(slot) <= rank; ++slot) before += slots[slot];
    key_range = key_range.narrowed_to(slot);
    if (key_range.first == key_range.last)
      return {value_of_key(key_range.first), before + slots[slot]};
  }
}

}  // namespace teravox
