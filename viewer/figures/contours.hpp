// Traces the contours of an image, and lays them on another's pixels.
#pragma once

#include "common/geometry/curve_tracing.hpp"
#include "viewer/drawing/pixel_mapping.hpp"
#include "viewer/figures/map_layers.hpp"
#include "viewer/figures/plot_content.hpp"

namespace teravox::figures {

/// Returns the lines along which the raster, interpolated between the centres of its pixels, equals
/// a level. They are in its data coordinates, and end at blanks.
std::vector<Polyline> trace_contour(const Raster& raster, double level);

/// Returns the contours of another image, moved onto a map. Throws if they are too long to draw.
std::vector<Contour> contours_on_map(const Raster& other, std::span<const double> levels,
                                     const PixelMapping& to_map);

}  // namespace teravox::figures
