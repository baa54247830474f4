#include "common/sources/runs.hpp"

#include <algorithm>

namespace teravox {

RunSet united(const RunSet& first, const RunSet& second) {
  RunSet both;
  both.reserve(first.size() + second.size());
  auto one = first.begin();
  auto other = second.begin();
  while (one != first.end() || other != second.end()) {
    const bool is_first =
        other == second.end() || (one != first.end() && one->order() < other->order());
    const LabelledRun& next = is_first ? *one++ : *other++;
    if (!both.empty() && both.back().label == next.label &&
        both.back().run.order_of_end() == next.order()) {
      both.back().run.x_end = next.run.x_end;
    } else {
      both.push_back(next);
    }
  }
  return both;
}

std::span<const LabelledRun> from_run_on(std::span<const LabelledRun> runs,
                                         const DetectedRun& run) {
  const auto is_before = [&](const LabelledRun& other) {
    return other.run.order_of_end() <= run.order();
  };
  // The run is usually near the front, so the steps start short.
  std::size_t step = 1;
  for (; step <= runs.size() && is_before(runs[step - 1]); step *= 2) runs = runs.subspan(step);
  const auto near = runs.first(lesser(step - 1, runs.size()));
  return runs.subspan(std::ranges::partition_point(near, is_before) - near.begin());
}

RunSet without(const RunSet& runs, const RunSet& taken) {
  RunSet rest;
  std::span<const LabelledRun> ahead = taken;
  for (const LabelledRun& one : runs) {
    ahead = from_run_on(ahead, one.run);
    for_each_free_part(one.run, ahead,
                       [&](const DetectedRun& part) { rest.push_back({part, one.label}); });
  }
  return rest;
}

RunSet shifted(const RunSet& runs, Voxel shift, const Box& bounds) {
  RunSet moved;
  moved.reserve(runs.size());
  for (const LabelledRun& one : runs) {
    const Box box = overlap(one.run.voxels().moved(shift), bounds);
    if (!box.empty())
      moved.push_back({DetectedRun::of(box.along(x_axis), box.begin.y, box.begin.z), one.label});
  }
  return moved;
}

}  // namespace teravox
