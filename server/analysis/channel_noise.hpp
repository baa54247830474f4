// Each channel's noise, and the correlation between channels, measured over a cube's whole sky.
#pragma once

#include <vector>

#include "server/cubes/placed_cube.hpp"

namespace teravox {

struct ChannelNoise {
  std::vector<double> sigmas;       ///< There is one for each channel of the box. NaN is unknown.
  std::vector<double> correlation;  ///< This is at lags 1, 2 and so on, while any is significant.
  /// These channels of the box, counted from its first, hold one value only. Their sigma is NaN.
  std::vector<Index> flat_channels = {};
};

/// Ignores any mask or region, and places what it needs. Call it after placing the cube, so that
/// the same voxels serve. It warns of whatever puts the result in doubt.
ChannelNoise measure_channel_noise(Job& job, const RequestedCube& requested);

/// Returns only the correlation, for a request that gives the sigmas.
std::vector<double> measure_channel_correlation(Job& job, const RequestedCube& requested);

/// Warns if the noise is plainly smoother or rougher on the sky than the cube's beam implies.
void check_noise_against_beam(Job& job, const RequestedCube& requested);

}  // namespace teravox
