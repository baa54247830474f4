// The FITS header of a maximum-intensity projection.
#pragma once

#include "common/astro/cube_metadata.hpp"
#include "common/geometry/camera.hpp"

namespace teravox {

/// Only a view along z gets sky coordinates. The cards of any other view describe just the camera.
HeaderCards frame_cards(const CubeMetadata& cube, Range channels, const Camera& camera);

}  // namespace teravox
