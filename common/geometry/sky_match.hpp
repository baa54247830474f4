// Catalogue rows as they are matched, and their pairs.
#pragma once

#include <cmath>

#include "common/base/host_device.hpp"
#include "common/base/raw_vector.hpp"
#include "common/geometry/vec.hpp"

namespace teravox {

struct SkyRow {
  double ra_deg;  ///< This is at least 0 and below 360.
  double dec_deg;
  double velocity;  ///< This is NaN if the row has no velocity.
  Index row;
};

struct MatchRule {
  double radius_deg = 0;  ///< This must be at most 90.
  double velocity_tolerance = HUGE_VAL;
  bool nearest_only = false;  ///< Only the nearest match is kept. In a tie, the first row wins.
  /// If this is false, `nearest_only` must be set, and Matches::count is that of the pairs kept.
  bool counts_all = true;

  /// A row without a velocity agrees with any.
  [[nodiscard]] TERAVOX_HOST_DEVICE bool velocities_agree(const SkyRow& a, const SkyRow& b) const {
    return !(fabs(a.velocity - b.velocity) > velocity_tolerance);
  }
};

struct Pair {
  Index row_a;
  Index row_b;
  double separation_deg;
};

struct Matches {
  RawVector<Pair> pairs;
  Index count = 0;  ///< This counts all the pairs within the radius, nearest or not.
  Index done = 0;   ///< This many rows of catalogue A are finished, in the kernel's own order.
};

}  // namespace teravox
