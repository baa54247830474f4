// The convolution that gives every channel of a cube one beam.
#pragma once

#include "common/processing/convolution.hpp"
#include "server/cubes/placed_cube.hpp"

namespace teravox {

struct BeamMatch {
  Beam beam;
  Convolution convolution;
  Point typical_fwhm;  ///< This is the typical channel's blur along x and y, in pixels.
};

/// Without a `wanted` beam, it takes the common one. Throws if a channel's beam is too large.
BeamMatch match_beams(Job& job, const RequestedCube& requested, const std::optional<Beam>& wanted);

}  // namespace teravox
