// Cross-matching by zones: Lee and Budavári, "Faster catalog matching on Graphics
// Processing Units".
#pragma once

#include <functional>
#include <span>

#include "common/geometry/sky_match.hpp"
#include "kernels/api/kernel.hpp"

namespace teravox {

struct ZoneMatch {
  std::span<const SkyRow> a;
  std::span<const SkyRow> b;
  MatchRule rule;
  Index done = 0;  ///< An earlier call on the same rows has matched this many rows of A.
  /// Matching stops before the row that would exceed this many pairs, unless it is the first row.
  Index most_pairs = 0;
  std::function<void(double fraction)> checkpoint;
};

namespace kernel {

inline Kernel<Matches(const ZoneMatch& request)> match_zones{"match zones"};

}  // namespace kernel

}  // namespace teravox
