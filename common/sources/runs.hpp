// Sets of voxels as runs along x, in which the source finder holds its masks.
#pragma once

#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "common/geometry/box.hpp"

namespace teravox {

/// A run is a row of adjacent voxels. It is small, since there may be tens of millions.
struct DetectedRun {
  std::int32_t x;
  std::int32_t x_end;
  std::int32_t y;
  std::int32_t z;

  [[nodiscard]] TERAVOX_HOST_DEVICE static DetectedRun of(Range columns, Index y, Index z) {
    return {static_cast<std::int32_t>(columns.begin), static_cast<std::int32_t>(columns.end),
            static_cast<std::int32_t>(y), static_cast<std::int32_t>(z)};
  }
  [[nodiscard]] TERAVOX_HOST_DEVICE Box voxels() const {
    return {{x, y, z}, {x_end, y + 1, z + 1}};
  }
  [[nodiscard]] TERAVOX_HOST_DEVICE Index size() const { return x_end - x; }
  [[nodiscard]] auto order() const { return std::tuple(z, y, x); }
  [[nodiscard]] auto order_of_end() const { return std::tuple(z, y, x_end); }
  friend bool operator==(const DetectedRun&, const DetectedRun&) = default;
};

/// Blanks count in none of these sums.
struct RunSums {
  double sum = 0;
  double variance = 0;  ///< This sums the squares of the local noise.
  /// These sum the values above 0, which weigh the centroid, and the same values times x.
  double weight = 0;
  double weighted_x = 0;
  std::int32_t count = 0;
  float max = -infinity;
  bool touches_blank = false;

  void merge(const RunSums& other) {
    sum += other.sum;
    variance += other.variance;
    weight += other.weight;
    weighted_x += other.weighted_x;
    count += other.count;
    max = greater(max, other.max);
    touches_blank = touches_blank || other.touches_blank;
  }
};

/// A run that a search has found, with its value that lies furthest from 0.
struct FoundRun {
  DetectedRun run;
  float peak;

  [[nodiscard]] auto order() const { return run.order(); }
};

struct LabelledRun {
  DetectedRun run;
  std::int32_t label;

  [[nodiscard]] auto order() const { return run.order(); }
  friend bool operator==(const LabelledRun&, const LabelledRun&) = default;
};

/// Runs that do not overlap, sorted by z, y and x.
using RunSet = std::vector<LabelledRun>;

/// Returns the runs of two sets that do not overlap, joined wherever those of one label touch.
RunSet united(const RunSet& first, const RunSet& second);
/// Returns the voxels of `runs` that are not in `taken`.
RunSet without(const RunSet& runs, const RunSet& taken);
/// Moves each run, and cuts it to the bounds.
RunSet shifted(const RunSet& runs, Voxel shift, const Box& bounds);

/// Calls `take(part)` for each part of a run that is not in `taken`. Runs of that which end before
/// this one begins must have been dropped from its front.
template <class Take>
void for_each_free_part(DetectedRun run, std::span<const LabelledRun> taken, Take take) {
  for (const LabelledRun& other : taken) {
    if (other.order() >= run.order_of_end()) break;
    if (other.run.x > run.x) take(DetectedRun{run.x, other.run.x, run.y, run.z});
    run.x = other.run.x_end;
  }
  if (run.x < run.x_end) take(run);
}

/// Drops the runs that end before this one begins.
std::span<const LabelledRun> from_run_on(std::span<const LabelledRun> runs, const DetectedRun& run);

}  // namespace teravox
