// The many spellings of an axis's type and unit.
#pragma once

#include "common/astro/coordinate_cards.hpp"

namespace teravox {

/// Respells CTYPE and CUNIT, and tells a spectral axis that has no type by its unit.
void standardise_names(CoordinateCards& coordinates, int axes);

}  // namespace teravox
