// Finished rays, reduced to cells of about a pixel: what the server gathers and warps.
#pragma once

#include <cstdint>

#include "common/base/raw_vector.hpp"
#include "common/geometry/box.hpp"

namespace teravox {

/// Colour over black, where 65,535 is full brightness. The spare word makes it one 64-bit load.
struct ScreenColour {
  std::uint16_t red;
  std::uint16_t green;
  std::uint16_t blue;
  std::uint16_t spare;
};

/// A rectangle of cells, row after row, in whichever of the two arrays the mode uses. Where a
/// cell's rays are spread over several tiles, their maxima combine and their colours add up.
struct Tile {
  Range columns;
  Range rows;
  RawVector<float> maxima;  ///< Minus infinity where no sample counted.
  RawVector<ScreenColour> colours;

  [[nodiscard]] Index index_of(Index column, Index row) const {
    return (row - rows.begin) * columns.size() + column - columns.begin;
  }
  [[nodiscard]] Index bytes() const {
    return static_cast<Index>(maxima.size() * sizeof(float) +
                              colours.size() * sizeof(ScreenColour));
  }
};

}  // namespace teravox
