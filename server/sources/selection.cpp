#include "server/sources/selection.hpp"

#include <fmt/format.h>

#include <numeric>

#include "common/sources/reliability.hpp"
#include "server/sources/detections.hpp"
#include "server/sources/run_access.hpp"
#include "server/sources/search.hpp"

namespace teravox {
namespace {

constexpr const char* search_less = "raise --threshold, or search a --box";

void require_few_sources(Index count) {
  if (count > most_sources)
    throw Error(fmt::format(
        "this search has over {} detections; raise --threshold or --min-size, or search a --box",
        most_sources));
}

/// Returns each detection's reliability, which is blank for a negative one.
template <class IsPositive, class Score>
std::vector<double> reliability_of_each(Index count, IsPositive is_positive, Score score) {
  std::vector<double> positive;
  std::vector<double> negative;
  for (Index index = 0; index < count; ++index)
    (is_positive(index) ? positive : negative).push_back(score(index));
  const std::vector<double> of_positive = reliabilities(positive, negative);
  std::vector<double> all(static_cast<std::size_t>(count), blank);
  auto next = of_positive.begin();
  for (Index index = 0; index < count; ++index) {
    if (is_positive(index)) all[index] = *next++;
  }
  return all;
}

/// Returns a label for each detection, which is 0 unless it is kept.
template <class IsKept>
std::vector<std::int32_t> label_the_kept(Job& job, const SearchSettings& settings,
                                         const std::vector<double>& reliability, IsKept is_kept,
                                         ChosenSources& chosen) {
  std::vector<std::int32_t> labels(reliability.size());
  for (Index index = 0; index < std::ssize(labels); ++index) {
    if (std::isnan(reliability[index])) {
      ++chosen.negatives;
    } else if (is_kept(index)) {
      chosen.reliabilities.push_back(reliability[index]);
      labels[index] = static_cast<std::int32_t>(chosen.reliabilities.size());
    }
  }
  if (settings.least_reliability > 0 && chosen.negatives < enough_negatives &&
      !chosen.reliabilities.empty())
    job.warn(
        fmt::format("there are too few negative detections ({}) to measure the reliability "
                    "well, so rel is rough; a larger box gives more",
                    chosen.negatives));
  return labels;
}

/// Most detections barely pass the threshold, and none of those is reliable. In a huge cube more
/// are dropped, so that noise leaves some hundred thousands at the most.
float least_peak_for(double threshold, const Box& box) {
  const double excess = greater(1.0, static_cast<double>(box.volume()) / 0x1p31);
  return static_cast<float>(greater(
      threshold, std::sqrt(std::pow(lesser(threshold + 0.3, 3.9), 2) + 2 * std::log(excess))));
}

}  // namespace

ChosenSources choose_plainly(Job& job, const PlacedCube& placed, const SearchSettings& settings,
                             const LocalNoise& noise) {
  Detections detections(job, placed, {placed.box, settings.merge, settings.least_size},
                        search_less);
  search_plainly(job, placed, settings, noise, detections.pile());
  std::vector<std::int32_t> labels(detections.link().size());
  require_few_sources(std::ssize(labels));
  std::iota(labels.begin(), labels.end(), 1);
  ChosenSources chosen{detections.runs(labels), {}};
  std::vector<RunSums> totals(labels.size());
  sum_runs(job, "measuring", placed, noise.map->id(), chosen.runs,
           [&](const LabelledRun& one, const RunSums& sums) {
             totals[one.label - 1].sum += sums.sum;
             totals[one.label - 1].variance += sums.variance;
           });
  const std::vector<double> reliability = reliability_of_each(
      std::ssize(totals), [&](Index index) { return totals[index].sum > 0; },
      [&](Index index) {
        return std::log1p(std::abs(totals[index].sum) / std::sqrt(totals[index].variance));
      });
  labels = label_the_kept(
      job, settings, reliability,
      [&](Index index) { return reliability[index] >= settings.least_reliability; }, chosen);
  for (LabelledRun& one : chosen.runs) one.label = labels[one.label - 1];
  std::erase_if(chosen.runs, [](const LabelledRun& one) { return one.label == 0; });
  return chosen;
}

ChosenSources choose_automatically(Job& job, const PlacedCube& placed,
                                   const SearchSettings& settings, const LocalNoise& noise,
                                   bool keeps_to_the_reliability) {
  const LinkRule rule{placed.box, settings.merge, settings.least_size,
                      least_peak_for(settings.threshold, placed.box)};
  Detections detections(job, placed, rule, search_less);
  ChosenSources chosen;
  chosen.noise_correction = search_automatically(job, placed, settings, noise, detections.pile());
  const std::vector<Detection> found = detections.link();
  const std::vector<double> reliability = reliability_of_each(
      std::ssize(found), [&](Index index) { return found[index].peak > 0; },
      [&](Index index) { return score_of(found[index]); });
  const auto is_reliable = [&](double value) { return value >= settings.least_reliability; };
  const Index negatives =
      std::ranges::count_if(found, [](const Detection& one) { return one.peak < 0; });
  const double sure = beyond_chance(rule.least_peak, negatives);
  // By chance, the strongest few detections in pure noise may all be positive.
  const bool is_rough =
      negatives < enough_negatives || std::ranges::count_if(reliability, is_reliable) < 10;
  const auto is_kept = [&](Index index) {
    if (keeps_to_the_reliability) return is_reliable(reliability[index]);
    const double peak = found[index].peak;
    return peak >= 2 * sure || (is_reliable(reliability[index]) && (!is_rough || peak >= sure));
  };
  const std::vector<std::int32_t> labels =
      label_the_kept(job, settings, reliability, is_kept, chosen);
  require_few_sources(std::ssize(chosen.reliabilities));
  chosen.runs = detections.runs(labels);
  return chosen;
}

}  // namespace teravox
