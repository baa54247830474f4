// Smooth and clip, after Serra et al., "SoFiA: a flexible source finder for 3D spectral line data".
#pragma once

#include <vector>

#include "common/statistics/detections.hpp"
#include "server/cubes/placed_cube.hpp"

namespace teravox {

struct DetectionPlan {
  std::vector<Point> filters;  ///< Each has the FWHMs along x and y, then the boxcar's width.
  double threshold = 5;
  float replacement = 2;
};

/// Returns the detected runs, sorted by z, y and x. Each lies within one client's part. Throws if
/// there are too many.
std::vector<DetectedRun> detect(Job& job, const PlacedCube& placed, HoldingId mini_map,
                                const DetectionPlan& plan);

}  // namespace teravox
