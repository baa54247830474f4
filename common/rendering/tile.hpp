// Finished rays, reduced to screen cells of about a pixel, which the server gathers and warps.
#pragma once

#include <cstdint>

#include "common/base/raw_vector.hpp"
#include "common/geometry/box.hpp"

namespace teravox {

/// This is colour over black, where 65,535 is full brightness. `spare` makes it one 64-bit load.
struct ScreenColour {
  std::uint16_t red;
  std::uint16_t green;
  std::uint16_t blue;
  std::uint16_t spare;
};

/// Holds a rectangle of screen cells, row after row, in whichever array the mode uses. Where a
/// cell's rays are spread over several tiles, their maxima combine and their colours add up.
struct Tile {
  Range columns;
  Range rows;
  RawVector<float> maxima;  ///< These are minus infinity where no sample counted.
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
