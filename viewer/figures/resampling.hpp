// Lays one image on the pixels of another, so that the two can be compared by eye.
#pragma once

#include "viewer/drawing/pixel_mapping.hpp"
#include "viewer/figures/plot_content.hpp"

namespace teravox::figures {

/// Fills a raster that has its size and edges but no values yet. Each of its pixels takes the value
/// of `other` that lies under its centre. `to_other` leads from its data coordinates to those.
Raster resampled(Raster target, const Raster& other, const PixelMapping& to_other);

}  // namespace teravox::figures
