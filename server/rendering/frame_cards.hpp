// The FITS header of a maximum-intensity projection.
#pragma once

#include "common/astro/cube_metadata.hpp"
#include "common/geometry/camera.hpp"

namespace teravox {

/// A view along z has sky coordinates. No other view's pixels do, so those have only the camera.
HeaderCards frame_cards(const CubeMetadata& cube, Range channels, const Camera& camera);

}  // namespace teravox
