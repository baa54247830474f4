// Finds the channels and the Stokes planes that a CRTF shape applies to.
#pragma once

#include "common/regions/projection.hpp"

namespace teravox {

/// Returns the channels of the target's box whose centres lie in the shape's range.
Range channels_of(const RegionShape& shape, const RegionTarget& target);

/// Returns the cube's Stokes parameter if the shape is only for others, and otherwise "".
std::string stokes_left_out(const RegionShape& shape, const CubeMetadata& cube);

}  // namespace teravox
