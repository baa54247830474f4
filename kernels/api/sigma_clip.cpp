#include "kernels/api/sigma_clip.hpp"
#include "kernels/api/device_buffer.hpp"

namespace teravox {
namespace {

std::vector<float> coordinates_of(const NoiseCellGrid& grid, const Box& voxels) {
  std::vector<float> coordinates;
  for (const int axis : memory_order) {
    for (Index voxel = voxels.begin[axis]; voxel < voxels.end[axis]; ++voxel)
      coordinates.push_back(grid.coordinate(axis, voxel));
  }
  return coordinates;
}

}  // namespace

DeviceMiniMap::DeviceMiniMap(Device& device, const MiniMap& map, const Box& voxels,
                             const ValueRange* bricks)
    : centers_(device, map.centers),
      sigmas_(device, map.sigmas),
      coordinates_(device, coordinates_of(map.grid, voxels)),
      bricks_(device, BrickGrid{voxels}.bricks().volume()),
      view_{
          {centers_.data(), map.cells}, {sigmas_.data(), map.cells}, voxels, coordinates_.data()} {
  kernel::bound_significance(device, view_, bricks, bricks_.data());
}

}  // namespace teravox
