// Converts a cube's values to janskys.
#pragma once

#include <vector>

#include "common/astro/cube_metadata.hpp"
#include "server/job.hpp"

namespace teravox {

/// Returns the flux of a pixel of value 1 in each channel, or nothing if the cube cannot give one.
std::vector<double> janskys_per_value(Job& job, const CubeMetadata& cube, Range channels);

}  // namespace teravox
