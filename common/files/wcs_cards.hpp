// Edits to standard world-coordinate cards: CRPIX, CDELT and a PC matrix, with axes counted from 0.
#pragma once

#include "common/files/fits_header.hpp"

namespace teravox {

/// Makes pixel p of an axis lie where `first` + p * `step` did.
void resample_axis(FitsHeader& cards, int axis, double first, double step);

/// Removes the cards of all axes from number `count` on.
void keep_first_axes(FitsHeader& cards, int count);

}  // namespace teravox
