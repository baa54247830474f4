// The many spellings of an axis's type and unit.
#pragma once

#include "common/astro/coordinate_cards.hpp"

namespace teravox {

/// Standardises the spelling of CTYPE and CUNIT. A missing spectral type is inferred from the unit.
void standardise_names(CoordinateCards& coordinates, int axes);

}  // namespace teravox
