// Boxcars along the spectral axis, which the source finder tries all at once.
#pragma once

#include <vector>

#include "common/geometry/box.hpp"

namespace teravox {

struct Boxcar {
  std::int32_t reach = 0;  ///< It takes this many channels on each side.
  float gain = 1;          ///< Its sum is multiplied by this.
};

/// Blanks and channels out of bounds count as 0. Values are summed as whole numbers, so a sum does
/// not depend on where a chunk begins.
struct Boxcars {
  Range channels;
  /// A boxcar of several channels takes no value as larger than this, so that a bright line is not
  /// smeared over its whole width.
  float limit = 1;
  std::vector<Boxcar> list;

  [[nodiscard]] Index reach() const {
    Index most = 0;
    for (const Boxcar& boxcar : list) most = greater<Index>(most, boxcar.reach);
    return most;
  }
  /// Returns the factor that turns values into whole numbers whose sums cannot overflow.
  [[nodiscard]] float scale() const {
    return 0x1p30F / limit / static_cast<float>(2 * reach() + 1);
  }
};

}  // namespace teravox
