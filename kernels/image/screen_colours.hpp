// Rows of 16-bit colours, in vector code.
#pragma once

#include <array>

#include "common/rendering/tile.hpp"

namespace teravox {

inline constexpr float full_brightness = 65535;

/// From red, green and blue between 0 and 1.
void to_screen_colours(const std::array<const float*, 3>& channels, Index count,
                       ScreenColour* cells);

/// Sums stop at full brightness.
void add_screen_colours(const ScreenColour* colours, Index count, ScreenColour* sums);

}  // namespace teravox
