// The mini-map as kernels see it, and values in units of the local noise.
#pragma once

#include "common/base/raw_vector.hpp"
#include "common/statistics/mini_map.hpp"
#include "kernels/api/interpolation.hpp"
#include "kernels/api/kernel.hpp"
#include "kernels/api/voxel_view.hpp"

namespace teravox {

/// Views the part of a mini-map that surrounds some voxels, in device memory.
struct MiniMapView {
  VoxelView centers;
  VoxelView sigmas;
  Box voxels;
  /// This lists NoiseCellGrid::coordinate() for each x of the voxels, then each y, then each z.
  const float* coordinates = nullptr;

  /// Returns the cell coordinates of a voxel and of those after it along an axis.
  [[nodiscard]] TERAVOX_HOST_DEVICE const float* coordinates_from(int axis, Index voxel) const {
    const Voxel shape = voxels.shape();
    const Voxel starts{0, shape.x, shape.x + shape.y};
    return coordinates + (starts[axis] + voxel - voxels.begin[axis]);
  }
  [[nodiscard]] TERAVOX_HOST_DEVICE float coordinate(int axis, Index voxel) const {
    return *coordinates_from(axis, voxel);
  }
  /// Returns the two noise cells that are mixed at a position between two voxels.
  [[nodiscard]] TERAVOX_HOST_DEVICE Neighbours cells_at(int axis, Neighbours between) const {
    const float place =
        mix(coordinate(axis, between.first), coordinate(axis, between.second), between.weight);
    const Range cells = centers.stored.along(axis);
    const Index first = clamped<Index>(static_cast<int>(place), cells.begin, cells.end - 1);
    return {first, lesser(first + 1, cells.end - 1), place - static_cast<float>(first)};
  }
  [[nodiscard]] TERAVOX_HOST_DEVICE Neighbours cells_at(int axis, Index voxel) const {
    return cells_at(axis, {voxel, voxel, 0});
  }
  /// Returns the noise cells that are needed for samples anywhere among these voxels.
  [[nodiscard]] TERAVOX_HOST_DEVICE Range cells_around(int axis, Range among) const {
    return {cells_at(axis, among.begin).first, cells_at(axis, among.end - 1).second + 1};
  }
  /// Returns (value - centre) / sigma, given the noise cells to mix along each axis.
  [[nodiscard]] TERAVOX_HOST_DEVICE float significance(float value, Neighbours x, Neighbours y,
                                                       Neighbours z) const {
    return (value - trilinear(centers, x, y, z)) / trilinear(sigmas, x, y, z);
  }
};

/// Returns bounds on (value - centre) / sigma that allow for rounding in all three.
TERAVOX_HOST_DEVICE inline ValueRange significance_range(ValueRange values, ValueRange centers,
                                                         ValueRange sigmas) {
  if (values.empty()) return {};
  const auto size = [](ValueRange range) { return greater(-range.min, range.max); };
  const float slack = 1e-5F * size(values) + 1e-5F * size(centers);
  const float low = values.min - centers.max - slack;
  const float high = values.max - centers.min + slack;
  return {low / (low < 0 ? sigmas.min : sigmas.max), high / (high > 0 ? sigmas.min : sigmas.max)};
}

struct SigmaClip {
  MiniMapView map;
  float threshold = 0;  ///< A significance below this is blank.

  /// Returns the part of a range of significances that survives a clip at `least`.
  [[nodiscard]] TERAVOX_HOST_DEVICE static ValueRange kept(ValueRange range, float least) {
    return range.max >= least ? ValueRange{greater(least, range.min), range.max} : ValueRange{};
  }
  [[nodiscard]] ValueRange kept(ValueRange range) const { return kept(range, threshold); }
  /// Returns a value up to which no sample among these voxels passes the clip.
  [[nodiscard]] float floor_among(const Box& voxels) const;
};

namespace kernel {

/// Turns each brick's range of values into a range of significance, which serves every threshold.
/// The bricks must tile the map's voxels.
inline Kernel<void(const MiniMapView& map, const ValueRange* values, ValueRange* significances)>
    bound_significance{"bound significance"};
/// Measures each noise cell in `cells`, with x varying fastest. The view must hold them whole.
inline Kernel<RawVector<CellNoise>(const VoxelView& view, const NoiseCellGrid& grid,
                                   const Box& cells, Estimator estimator)>
    measure_noise_cells{"measure cells"};

}  // namespace kernel

/// Owns the memory behind a MiniMapView, and each brick's range of significance.
class DeviceMiniMap {
 public:
  /// `map` must have the noise cells around `voxels`, and `bricks` their bricks' value ranges.
  /// If that is null, the ranges of significance are left unset.
  DeviceMiniMap(Device& device, const MiniMap& map, const Box& voxels, const ValueRange* bricks);

  [[nodiscard]] const MiniMapView& view() const { return view_; }
  [[nodiscard]] const ValueRange* bricks() const { return bricks_.data(); }

 private:
  DeviceBuffer<float> centers_;
  DeviceBuffer<float> sigmas_;
  DeviceBuffer<float> coordinates_;
  DeviceBuffer<ValueRange> bricks_;
  MiniMapView view_;
};

}  // namespace teravox
