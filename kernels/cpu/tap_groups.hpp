// Arranges a filter's taps so that a processor, which can multiply faster than it can load, uses
// each vector that it loads several times.
#pragma once

#include <array>
#include <vector>

#include "common/processing/convolution.hpp"

namespace teravox::cpu {

/// Several sums, called chains, are taken at once, each one `step` on from the last. Taps that are
/// also a step apart then read mostly the same vectors.
struct TapGroups {
  static constexpr int chains = 8;
  static constexpr int longest = 4;

  struct Group {
    Index offset;
    std::array<float, longest> weights;
  };

  /// Chooses the step that saves the most: a vector along a row, or one row on. Rows lie
  /// `pitch` apart.
  static TapGroups of(const PlaneFilter::Pass& pass, Index lanes, Index pitch);

  Voxel step;
  Index count = 0;
  std::array<std::vector<Group>, longest> groups = {};  ///< Those of one tap come first.
};

}  // namespace teravox::cpu
