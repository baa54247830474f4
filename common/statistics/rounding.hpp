// Floats that stand in exactly for a double when it is compared with voxels.
#pragma once

#include <cmath>
#include <limits>

#include "common/base/host_device.hpp"

namespace teravox {

/// For any float v, v >= value exactly when v >= float_at_or_above(value).
inline float float_at_or_above(double value) {
  constexpr float largest = std::numeric_limits<float>::max();
  if (value > largest) return infinity;
  if (value < -largest) return -largest;
  const auto nearest = static_cast<float>(value);
  return nearest < value ? std::nextafter(nearest, infinity) : nearest;
}

/// For any float v, v <= value exactly when v <= float_at_or_below(value).
inline float float_at_or_below(double value) { return -float_at_or_above(-value); }

}  // namespace teravox
