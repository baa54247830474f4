// What to assume where a header leaves the scale of its third axis in doubt.
#pragma once

#include "common/astro/coordinate_cards.hpp"

namespace teravox {

/// Supplies a missing unit, and rewrites an axis of logarithms. Each assumption adds a warning.
void settle_spectral_axis(CoordinateCards& coordinates, int axis);

/// Gives an axis of time or Faraday depth its usual unit, if it has none.
void settle_linear_axis(CoordinateCards& coordinates, int axis);

}  // namespace teravox
