// Joins runs whose voxels share a face.
#pragma once

#include <vector>

#include "common/statistics/detections.hpp"

namespace teravox {

struct Detection {
  Box box;
  std::vector<DetectedRun> runs;
};

/// The runs are in order of z, y and x, and so are the detections' first voxels. Those that are
/// smaller than `least` along any axis are left out. It stops at one more than `most`.
std::vector<Detection> link(const std::vector<DetectedRun>& runs, Voxel least, std::size_t most);

}  // namespace teravox
