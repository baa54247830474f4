// Smooth and clip, after Serra et al., "SoFiA: a flexible source finder for 3D spectral line data".
#pragma once

#include <vector>

#include "common/statistics/detections.hpp"
#include "server/cubes/placed_cube.hpp"

namespace teravox {

struct DetectionPlan {
  std::vector<Point> filters;  ///< In order: FWHMs along x and y, and the boxcar's width.
  double threshold = 5;
  float replacement = 2;
};

/// The runs in order of z, y and x. Each lies within one client's part. Throws if they are too
/// many.
std::vector<DetectedRun> detect(Job& job, const PlacedCube& placed, HoldingId mini_map,
                                const DetectionPlan& plan);

}  // namespace teravox
