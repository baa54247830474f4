// Converts and adds rows of 16-bit colours, in vector code.
#pragma once

#include <array>

#include "common/rendering/tile.hpp"

namespace teravox {

inline constexpr float full_brightness = 65535;

/// Converts red, green and blue values between 0 and 1 to screen colours.
void to_screen_colours(const std::array<const float*, 3>& channels, Index count,
                       ScreenColour* cells);

/// Adds the colours to the sums, which saturate at full brightness.
void add_screen_colours(const ScreenColour* colours, Index count, ScreenColour* sums);

}  // namespace teravox
