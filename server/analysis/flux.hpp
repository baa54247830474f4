// From a cube's values to janskys.
#pragma once

#include <vector>

#include "common/astro/cube_metadata.hpp"
#include "server/job.hpp"

namespace teravox {

/// The flux of one pixel with a value of 1, in each channel. Empty if the unit is no flux.
std::vector<double> janskys_per_value(Job& job, const CubeMetadata& cube, Range channels);

}  // namespace teravox
