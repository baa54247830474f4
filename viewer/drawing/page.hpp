// The sizes of figures. They are laid out in units of which a line is one wide and type twelve
// high.
#pragma once

#include <algorithm>

#include "common/geometry/box.hpp"

namespace teravox::page {

/// This makes the type 8 points.
inline constexpr double units_per_inch = 108;
inline constexpr double mm_per_inch = 25.4;
inline constexpr double units_per_mm = units_per_inch / mm_per_inch;

/// These are the widths of one column and of two in most astronomical journals.
inline constexpr double column_mm = 88;
inline constexpr double text_mm = 180;
inline constexpr double usual_dpi = 300;
inline constexpr int longest_side_pixels = 8192;

/// A rendering leaves these units free for its axes, its title and its colour bar.
struct Margins {
  double left = 62;
  double right = 88;
  double top = 22;
  double bottom = 44;
};

/// Returns the width in units of a labelled rendering. Its type is never under twelve pixels.
inline double rendering_width(double width_mm, Index width_pixels) {
  return std::min(width_mm * units_per_mm, static_cast<double>(width_pixels));
}

}  // namespace teravox::page
