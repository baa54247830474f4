// A quick measure of how the noise is correlated between channels, away from the sources.
#pragma once

#include "common/sources/runs.hpp"
#include "server/sources/local_noise.hpp"

namespace teravox {

/// Returns the correlation at lags 1, 2 and so on, for as long as it is significant.
std::vector<double> correlation_beside(Job& job, const PlacedCube& placed, const LocalNoise& noise,
                                       const RunSet& sources);

}  // namespace teravox
