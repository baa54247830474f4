// Where the pixels of another cube lie on a cube's own sky.
#pragma once

#include "common/processing/sky_map.hpp"
#include "server/cubes/placed_cube.hpp"

namespace teravox {

struct NewSky {
  SkyMap map;
  double turn_deg = 0;  ///< The new frame adds this to a position angle, where the two overlap.
};

/// Throws if the two have no sky in common.
NewSky sky_like(Job& job, const RequestedCube& old, const RequestedCube& other, SkyMethod method,
                bool keeps_sums);

}  // namespace teravox
