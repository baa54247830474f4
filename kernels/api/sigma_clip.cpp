#include "kernels/api/sigma_clip.hpp"
#include "kernels/api/device_list.hpp"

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
    : centers_(upload_list(device, map.centers)),
      sigmas_(upload_list(device, map.sigmas)),
      coordinates_(upload_list(device, coordinates_of(map.grid, voxels))),
      bricks_(device.allocate(BrickGrid{voxels}.bricks().volume() * Index{sizeof(ValueRange)})),
      view_{{data_of<float>(centers_), map.cells},
            {data_of<float>(sigmas_), map.cells},
            voxels,
            data_of<float>(coordinates_)} {
  kernel::bound_significance(device, view_, bricks, data_of<ValueRange>(bricks_));
}

}  // namespace teravox
