// The parts of a GIF that loops for ever.
#pragma once

#include <string>
#include <string_view>

namespace teravox::gif {

inline constexpr int longest_side = 65535;
inline constexpr std::string_view ending = ";";

std::string beginning(int width, int height);

/// `rgb` has three bytes a pixel, bottom row first. A frame of up to 256 colours keeps them
/// exactly.
std::string frame(std::string_view rgb, int width, int height, int hundredths_of_a_second);

}  // namespace teravox::gif
