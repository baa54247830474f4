// The options with which a request corrects a cube's header.
#pragma once

#include "common/astro/cube_metadata.hpp"
#include "common/protocol/cube.pb.h"

namespace teravox {

/// Applies the rest frequency, the velocity convention, the beam and the units. Throws a usage
/// Error for an impossible one.
void apply_overrides(const wire::CubeRef& reference, CubeMetadata& cube);

}  // namespace teravox
