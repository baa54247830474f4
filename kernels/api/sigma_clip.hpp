// The mini-map as kernels see it, and values in units of the local noise.
#pragma once

#include "common/base/raw_vector.hpp"
#include "common/statistics/mini_map.hpp"
#include "kernels/api/interpolation.hpp"
#include "kernels/api/kernel.hpp"
#include "kernels/api/voxel_view.hpp"

namespace teravox {

/// A part of a mini-map in device memory: the cells around some voxels.
struct MiniMapView {
  VoxelView centers;
  VoxelView sigmas;
  Box voxels;
  /// NoiseCellGrid::coordinate() of each of the voxels' x, then y, then z.
  const float* coordinates = nullptr;

  /// The coordinates of a voxel and of those after it along an axis.
  [[nodiscard]] TERAVOX_HOST_DEVICE const float* coordinates_from(int axis, Index voxel) const {
    const Voxel shape = voxels.shape();
    const Voxel starts{0, shape.x, shape.x + shape.y};
    return coordinates + (starts[axis] + voxel - voxels.begin[axis]);
  }
  [[nodiscard]] TERAVOX_HOST_DEVICE float coordinate(int axis, Index voxel) const {
    return *coordinates_from(axis, voxel);
  }
  /// The two cells that a position between two voxels mixes.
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
  /// The cells that samples among some voxels mix.
  [[nodiscard]] TERAVOX_HOST_DEVICE Range cells_around(int axis, Range among) const {
    return {cells_at(axis, among.begin).first, cells_at(axis, among.end - 1).second + 1};
  }
  /// (value - centre) / sigma, given the cells along each axis.
  [[nodiscard]] TERAVOX_HOST_DEVICE float significance(float value, Neighbours x, Neighbours y,
                                                       Neighbours z) const {
    return (value - trilinear(centers, x, y, z)) / trilinear(sigmas, x, y, z);
  }
};

/// Bounds on (value - centre) / sigma, with room for the rounding of all three.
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

  /// What a clip leaves of a range of significances.
  [[nodiscard]] TERAVOX_HOST_DEVICE static ValueRange kept(ValueRange range, float least) {
    return range.max >= least ? ValueRange{greater(least, range.min), range.max} : ValueRange{};
  }
  [[nodiscard]] ValueRange kept(ValueRange range) const { return kept(range, threshold); }
};

namespace kernel {

/// From the bricks' ranges of values to ranges of significance, which serve every threshold. The
/// bricks tile the map's voxels.
inline Kernel<void(const MiniMapView& map, const ValueRange* values, ValueRange* significances)>
    bound_significance{"bound significance"};
/// Measures each of a box of cells, x fastest. The view holds them whole.
inline Kernel<RawVector<CellNoise>(const VoxelView& view, const NoiseCellGrid& grid,
                                   const Box& cells, Estimator estimator)>
    measure_noise_cells{"measure cells"};

}  // namespace kernel

/// Owns the memory behind a MiniMapView, and the significance of the bricks.
class DeviceMiniMap {
 public:
  /// `map` has at least the cells around the view's voxels, and `bricks` are the view's.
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
