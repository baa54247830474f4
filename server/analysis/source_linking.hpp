// Joins detected runs into one detection wherever their voxels share a face.
#pragma once

#include <vector>

#include "common/statistics/detections.hpp"

namespace teravox {

struct Detection {
  Box box;
  std::vector<DetectedRun> runs;
};

/// The runs must be sorted by z, y and x, and the detections come sorted by their first voxels. One
/// that is smaller than `least` along any axis is left out. At most `most` + 1 are returned.
std::vector<Detection> link(const std::vector<DetectedRun>& runs, Voxel least, std::size_t most);

}  // namespace teravox
