// Reduces a picture to 256 colours. giflib's own method keeps only 5 bits of each, which bands a
// colour map.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace teravox {

inline constexpr std::size_t palette_size = 256;

struct PalettePicture {
  std::array<std::array<std::uint8_t, 3>, palette_size> palette{};
  std::vector<std::uint8_t> entries;  ///< There is one for each pixel, top row first.
};

/// `rgb` has three bytes a pixel, bottom row first. Up to 256 colours are kept exactly.
PalettePicture with_palette(std::string_view rgb, int width, int height);

}  // namespace teravox
