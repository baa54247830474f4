// The voxels that the source finder has detected, as runs along x, and the sums over each run.
#pragma once

#include <cstdint>
#include <tuple>

#include "common/geometry/box.hpp"

namespace teravox {

/// A run is a row of adjacent detected voxels. It is small, since there may be tens of millions.
struct DetectedRun {
  std::int32_t x;
  std::int32_t x_end;
  std::int32_t y;
  std::int32_t z;

  [[nodiscard]] TERAVOX_HOST_DEVICE Box voxels() const {
    return {{x, y, z}, {x_end, y + 1, z + 1}};
  }
  [[nodiscard]] auto order() const { return std::tuple(z, y, x); }
  friend bool operator==(const DetectedRun&, const DetectedRun&) = default;
};

struct RunSums {
  double sum = 0;
  double variance = 0;  ///< This sums the squares of the local noise.
  /// These sum the values above 0, which weigh the centroid, and the same values times x.
  double weight = 0;
  double weighted_x = 0;
  float max = -infinity;
  bool touches_blank = false;
};

struct LabelledRun {
  DetectedRun run;
  float label;
};

}  // namespace teravox
