#include "gpu_client/storage/run_pile.hpp"

#include <algorithm>

#include "common/base/error.hpp"

namespace teravox {

void RunPile::add(std::span<const FoundRun> runs, const Box& chunk) {
  const LinkedRuns kept({runs.begin(), runs.end()}, chunk, settings_.rule);
  runs_.insert(runs_.end(), kept.runs.begin(), kept.runs.end());
  if (size() > settings_.most_runs)
    throw Error("over " + std::to_string(settings_.most_runs) +
                " stretches of voxels pass, so this reaches into the noise; " + settings_.remedy);
}

LinkedPart RunPile::link(const Box& part) {
  std::ranges::sort(runs_, {}, &FoundRun::order);
  LinkedRuns linked(std::move(runs_), part, settings_.rule);
  runs_ = std::move(linked.runs);
  numbers_ = std::move(linked.numbers);
  LinkedPart result{std::move(linked.detections), {}, {}};
  for (std::size_t index = 0; index < runs_.size(); ++index) {
    if (!settings_.rule.reaches_out(runs_[index].run.voxels(), part)) continue;
    result.at_faces.push_back(runs_[index]);
    result.numbers.push_back(numbers_[index]);
  }
  return result;
}

RunSet RunPile::labelled(const std::vector<std::int32_t>& labels) const {
  RunSet set;
  for (std::size_t index = 0; index < runs_.size(); ++index) {
    if (const std::int32_t label = labels[numbers_[index]]; label != 0)
      set.push_back({runs_[index].run, label});
  }
  return set;
}

}  // namespace teravox
