// Noise that is correlated between pixels as the beam is.
#pragma once

#include <vector>

#include "common/astro/cube_metadata.hpp"
#include "common/statistics/sky_correlation.hpp"

namespace teravox {

/// Says whether the cube has a beam whose size in pixels is known.
bool has_beam_in_pixels(const CubeMetadata& cube);

/// Returns the correlation in each of these channels, which has the shape of its beam. A channel
/// whose beam is flagged gets the typical one. Without a beam, pixels are independent.
std::vector<SkyCorrelation> beam_correlations(const CubeMetadata& cube, Range channels);

}  // namespace teravox
