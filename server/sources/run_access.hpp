// Asks the clients for the sums or the values of runs, whichever of them hold the voxels.
#pragma once

#include <functional>

#include "common/sources/runs.hpp"
#include "server/cubes/placed_cube.hpp"

namespace teravox {

/// Calls `take` for each run in turn.
void sum_runs(Job& job, const std::string& activity, const PlacedCube& placed, HoldingId mini_map,
              std::span<const LabelledRun> runs,
              const std::function<void(const LabelledRun&, const RunSums&)>& take);

/// Reads runs in batches, and calls `take` with the values of each in the order in which they came.
class RunReader {
 public:
  using Take = std::function<void(const LabelledRun&, std::span<const float>)>;

  RunReader(Job& job, const PlacedCube& placed, Take take)
      : job_(job), placed_(placed), take_(std::move(take)) {}

  void add(const LabelledRun& run);
  /// Reads the runs that still wait.
  void flush();

 private:
  Job& job_;
  const PlacedCube& placed_;
  Take take_;
  std::vector<LabelledRun> waiting_;
  Index voxels_ = 0;
};

}  // namespace teravox
