// A mini-map laid out for vector loads along x or along y.
#pragma once

#include "kernels/api/sigma_clip.hpp"

namespace teravox::cpu {

class NoiseCellRows {
 public:
  /// For rows along y, this makes a transposed copy of the map.
  NoiseCellRows(const MiniMapView& map, int row_axis)
      : axis(row_axis),
        centers(map.centers.voxels),
        sigmas(map.sigmas.voxels),
        strides(map.centers.stored.strides()) {
    const Box cells{{}, map.centers.stored.shape()};
    if (axis == x_axis || cells.empty()) return;
    strides = {cells.end.y, 1, strides.z};
    constexpr Index overread = 16;
    copy_.resize(static_cast<std::size_t>(2 * cells.volume() + overread));
    for (Index offset = 0; offset < cells.volume(); ++offset) {
      const Index place = dot(cells.voxel_at(offset), strides);
      copy_[place] = centers[offset];
      copy_[cells.volume() + place] = sigmas[offset];
    }
    centers = copy_.data();
    sigmas = centers + cells.volume();
  }
  NoiseCellRows(const NoiseCellRows&) = delete;
  NoiseCellRows& operator=(const NoiseCellRows&) = delete;

  int axis;
  const float* centers;
  const float* sigmas;
  Voxel strides;

 private:
  std::vector<float> copy_;
};

}  // namespace teravox::cpu
