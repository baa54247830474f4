// The local noise of one voxel after another.
#pragma once

#include "kernels/api/sigma_clip.hpp"
#include "kernels/portable/backend.cuh"

namespace teravox::TERAVOX_BACKEND {

/// The mini-map's sigma along a row. It mixes the cells around the row once for each cell passed.
class RowOfNoise {
 public:
  TERAVOX_HOST_DEVICE RowOfNoise(const MiniMapView& map, Index y, Index z)
      : sigmas_(map.sigmas),
        places_(map.coordinates - map.voxels.begin.x),
        y_(map.cells_at(y_axis, y)),
        z_(map.cells_at(z_axis, z)) {}

  /// Calls `visit(x, sigma)` for each voxel.
  template <class Visit>
  TERAVOX_HOST_DEVICE void for_each(Range voxels, Visit visit) const {
    const Range cells = sigmas_.stored.along(x_axis);
    for (Index x = voxels.begin; x < voxels.end;) {
      const Index cell = clamped<Index>(static_cast<int>(places_[x]), cells.begin, cells.end - 1);
      const float first = in_column(cell);
      const float rise = in_column(lesser(cell + 1, cells.end - 1)) - first;
      const auto start = static_cast<float>(cell);
      Index end = x + 1;
      while (end < voxels.end && places_[end] < start + 1) ++end;
      for (; x < end; ++x) visit(x, first + (places_[x] - start) * rise);
    }
  }

 private:
  [[nodiscard]] TERAVOX_HOST_DEVICE float in_column(Index cell) const {
    const auto on_plane = [&](Index plane) {
      return (1 - y_.weight) * *sigmas_.at({cell, y_.first, plane}) +
             y_.weight * *sigmas_.at({cell, y_.second, plane});
    };
    return (1 - z_.weight) * on_plane(z_.first) + z_.weight * on_plane(z_.second);
  }

  VoxelView sigmas_;
  const float* places_;
  Neighbours y_;
  Neighbours z_;
};

}  // namespace teravox::TERAVOX_BACKEND
