#include "kernels/api/sigma_clip.hpp"

#include <cmath>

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

float SigmaClip::floor_among(const Box& voxels) const {
  Box cells;
  for (const int axis : memory_order) {
    cells = cells.with(axis,
                       map.cells_around(axis, overlap(voxels.along(axis), map.voxels.along(axis))));
  }
  // Looking at more cells would cost more than it saves.
  if (cells.volume() > 64) return -infinity;
  float least = infinity;
  float size = 0;
  for (Index z = cells.begin.z; z < cells.end.z; ++z) {
    for (Index y = cells.begin.y; y < cells.end.y; ++y) {
      for (Index x = cells.begin.x; x < cells.end.x; ++x) {
        const float center = *map.centers.at({x, y, z});
        const float rise = threshold * *map.sigmas.at({x, y, z});
        if (center + rise < least) least = center + rise;
        if (std::abs(center) + std::abs(rise) > size) size = std::abs(center) + std::abs(rise);
      }
    }
  }
  return std::isfinite(size) ? std::nextafter(least - 1e-5F * size, -infinity) : -infinity;
}

DeviceMiniMap::DeviceMiniMap(Device& device, const MiniMap& map, const Box& voxels,
                             const ValueRange* bricks)
    : centers_(device, map.centers),
      sigmas_(device, map.sigmas),
      coordinates_(device, coordinates_of(map.grid, voxels)),
      bricks_(device, BrickGrid{voxels}.bricks().volume()),
      view_{
          {centers_.data(), map.cells}, {sigmas_.data(), map.cells}, voxels, coordinates_.data()} {
  if (bricks != nullptr) kernel::bound_significance(device, view_, bricks, bricks_.data());
}

}  // namespace teravox
