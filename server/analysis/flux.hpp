// Converts a cube's values to janskys.
#pragma once

#include <vector>

#include "common/astro/brightness.hpp"
#include "common/astro/cube_metadata.hpp"
#include "common/statistics/pixel_weights.hpp"
#include "server/job.hpp"

namespace teravox {

/// Returns the surface brightness of a value of 1 in each channel, taking each pixel's solid angle
/// to be Wcs::pixel_square_deg(). It is NaN where the beam is flagged or the frequency unknown.
/// Throws, naming the option that would help, if the header lacks what is needed.
std::vector<double> janskys_per_steradian(Job& job, const CubeMetadata& cube, Brightness measure,
                                          Range channels);

/// Returns each pixel's own solid angle over Wcs::pixel_square_deg(), raised to a power. An
/// interferometer's beam is constant in the plane of SIN, so for its values all weights are 1.
PixelWeights solid_angle_weights(Job& job, const CubeMetadata& cube, Brightness measure,
                                 const Box& pixels, double power = 1);

/// A voxel's flux is its value, times its pixel's weight, times its channel's factor.
struct FluxScale {
  std::vector<double> factors;  ///< This is empty if the cube gives no flux.
  PixelWeights weights;
  bool is_integrated = false;  ///< If so, the cube is a moment-0 map, and gives Jy km/s.
};

/// If the cube gives no flux, a warning says what is missing.
FluxScale flux_scale(Job& job, const CubeMetadata& cube, const Box& box);

}  // namespace teravox
