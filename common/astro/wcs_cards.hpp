// Edits to standard world-coordinate cards: CRPIX, CDELT and a PC matrix, with axes counted from 0.
#pragma once

#include <string>
#include <vector>

#include "common/astro/header_cards.hpp"

namespace teravox {

inline constexpr int no_axis = -1;

/// Changes the cards so that pixel p of an axis lies where pixel `first` + p * `step` did.
void resample_axis(HeaderCards& cards, int axis, double first, double step);

/// Renumbers the axes: `axes` has the old number of each new one, or no_axis. The cards of the
/// others are left out, and so are those of the sky's frame unless axes 0 and 1 are kept.
HeaderCards arrange_axes(const HeaderCards& cards, const std::vector<int>& axes);

/// Describes an axis whose values are in the column COORDS of the table WCS-TAB.
void set_tabulated_axis(HeaderCards& cards, int axis, const std::string& type,
                        const std::string& unit);

/// Describes a linear OFFSET axis, whose value is 0 at its first pixel.
void set_offset_axis(HeaderCards& cards, int axis, double step, const std::string& unit);

}  // namespace teravox
