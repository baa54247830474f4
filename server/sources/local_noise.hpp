// The noise that a search divides the cube by.
#pragma once

#include <algorithm>

#include "server/analysis/noise_map.hpp"

namespace teravox {

struct LocalNoise {
  std::shared_ptr<Holding> map;  ///< The clients keep this mini-map.
  Charge charge = nullptr;
  std::vector<Range> excluded_channels = {};  ///< The request leaves these out. They are sorted.
  std::vector<Range> ignored_channels = {};   ///< These are the same, and those without noise.

  [[nodiscard]] bool excludes(Index z) const {
    const auto next = std::ranges::upper_bound(excluded_channels, z, {}, &Range::end);
    return next != excluded_channels.end() && next->contains(z);
  }
};

/// In both functions, `is_searched` has an entry for each channel of the box.
LocalNoise mini_map_noise(Job& job, const PlacedCube& placed, const ClipPlan& plan,
                          const std::vector<std::uint8_t>& is_searched);

/// Takes the noise to be a level for each channel times a pattern on the sky. Both are fitted to
/// small noise cells in single channels, so sources barely raise either.
LocalNoise level_and_pattern_noise(Job& job, const PlacedCube& placed, NoisePlan plan,
                                   const std::vector<std::uint8_t>& is_searched);

}  // namespace teravox
