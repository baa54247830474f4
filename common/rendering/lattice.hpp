// The rays of a frame: a grid aligned with a cube face, sampled on planes parallel to that face.
#pragma once

#include "common/geometry/box.hpp"

namespace teravox {

/// Positions are global fixed-point voxel coordinates, so every client agrees on every sample.
inline constexpr int fraction_bits = 24;
inline constexpr Index one_voxel = Index{1} << fraction_bits;

/// A tap is the voxel at or below a position, and the interpolation weight of the next voxel.
struct Tap {
  Index voxel;
  float weight;
};

TERAVOX_HOST_DEVICE inline Tap tap_at(Index position) {
  const auto fraction = static_cast<int>(position & (one_voxel - 1));
  return {position >> fraction_bits, static_cast<float>(fraction) * (1.0F / one_voxel)};
}

/// Returns the voxel that owns a position: voxel k owns [k - 1/2, k + 1/2).
TERAVOX_HOST_DEVICE inline Index owner_of(Index position) {
  return (position + one_voxel / 2) >> fraction_bits;
}

inline Voxel owner_of(Voxel position) {
  return {owner_of(position.x), owner_of(position.y), owner_of(position.z)};
}

/// Returns the n for which one of `voxels` owns start + n * step. `step` must not be zero.
TERAVOX_HOST_DEVICE inline Range steps_within(Index start, Index step, Range voxels) {
  const Index low = voxels.begin * one_voxel - one_voxel / 2 - start;
  const Index high = voxels.end * one_voxel - one_voxel / 2 - start;
  if (step > 0) return {ceil_div(low, step), ceil_div(high, step)};
  return {floor_div(-high, -step) + 1, floor_div(-low, -step) + 1};
}

/// Describes one of the two directions in which rays lie side by side.
struct LatticeAxis {
  int axis = x_axis;
  Index rays = 0;
  Index origin = 0;           ///< Ray 0 crosses plane 0 at this position.
  Index spacing = one_voxel;  ///< Rays are this far apart. Only a preview exceeds one voxel.
  Index slope = 0;            ///< A ray shifts this much per plane, and at most one voxel.

  [[nodiscard]] TERAVOX_HOST_DEVICE Index position(Index ray, Index plane) const {
    return origin + ray * spacing + plane * slope;
  }
  /// Returns the rays that cross a plane within these voxels.
  [[nodiscard]] TERAVOX_HOST_DEVICE Range rays_within(Range voxels, Index plane) const {
    return overlap(steps_within(position(0, plane), spacing, voxels), {0, rays});
  }
  /// Returns the rays that may cross any of these planes within these voxels.
  [[nodiscard]] TERAVOX_HOST_DEVICE Range rays_within(Range voxels, Range planes) const {
    if (planes.empty() || voxels.empty()) return {};
    const Range first = steps_within(position(0, planes.begin), spacing, voxels);
    const Range last = steps_within(position(0, planes.end - 1), spacing, voxels);
    return overlap(Range{lesser(first.begin, last.begin), greater(first.end, last.end)}, {0, rays});
  }
  /// Returns the voxels that own the samples of some rays on some planes. Neither may be empty.
  [[nodiscard]] Range owners(Range some, Range planes) const {
    const Index shift = (planes.size() - 1) * slope;
    return {owner_of(position(some.begin, planes.begin) + lesser<Index>(shift, 0)),
            owner_of(position(some.end - 1, planes.begin) + greater<Index>(shift, 0)) + 1};
  }
  /// Returns those of `planes` that a ray crosses within these voxels.
  [[nodiscard]] TERAVOX_HOST_DEVICE Range planes_within(Range voxels, Index ray,
                                                        Range planes) const {
    if (slope != 0) return overlap(steps_within(position(ray, 0), slope, voxels), planes);
    return voxels.contains(owner_of(position(ray, 0))) ? planes : Range{};
  }
};

struct Lattice {
  Box bounds;  ///< This box is rendered. Interpolation repeats its outer voxels.
  LatticeAxis columns;
  LatticeAxis rows;
  int depth_axis = z_axis;
  bool ascending = true;  ///< If set, plane 0 is the nearest to the camera.
  Index planes_per_voxel = 1;
  Index plane_stride = 1;  ///< A preview samples one plane in this many.
  Index plane_phase = 0;   ///< This is the first plane that is sampled.
  float step_length = 1;   ///< Samples are this far apart, in sky voxels after the z-stretch.

  /// Returns the samples of a ray that lie on these planes. plane_of() turns them back into planes.
  [[nodiscard]] TERAVOX_HOST_DEVICE Range samples_on(Range planes) const {
    if (plane_stride == 1) return planes;
    return {ceil_div(planes.begin - plane_phase, plane_stride),
            ceil_div(planes.end - plane_phase, plane_stride)};
  }
  [[nodiscard]] TERAVOX_HOST_DEVICE Index plane_of(Index sample) const {
    return sample * plane_stride + plane_phase;
  }

  /// Returns the planes that these voxels along the depth axis own. Each voxel's centre has one.
  [[nodiscard]] TERAVOX_HOST_DEVICE Range planes_of(Range voxels) const {
    const Index first = bounds.begin[depth_axis];
    return {(voxels.begin - first) * planes_per_voxel, (voxels.end - first) * planes_per_voxel};
  }
  [[nodiscard]] TERAVOX_HOST_DEVICE Index depth_position(Index plane) const {
    const Index first = bounds.begin[depth_axis] * one_voxel;
    if (planes_per_voxel == 1) return first + plane * one_voxel;
    return first + floor_div((plane - planes_per_voxel / 2) * one_voxel, planes_per_voxel);
  }
  /// Returns element `index` of a range along the depth axis, counting from the camera.
  [[nodiscard]] TERAVOX_HOST_DEVICE Index from_front(Range range, Index index) const {
    return ascending ? range.begin + index : range.end - 1 - index;
  }

  /// Returns the rows of rays that may sample a part of the cube.
  [[nodiscard]] Range rows_covered(const Box& part) const {
    if (part.empty()) return {};
    return rows.rays_within(part.along(rows.axis), planes_of(part.along(depth_axis)));
  }
  /// Returns the rays of one row that may sample a part of the cube.
  [[nodiscard]] Range columns_covered(const Box& part, Index row) const {
    const Range planes = planes_of(part.along(depth_axis));
    return columns.rays_within(part.along(columns.axis),
                               rows.planes_within(part.along(rows.axis), row, planes));
  }
  /// Returns the rays' direction in voxels. Its length is arbitrary.
  [[nodiscard]] Point direction() const {
    Point along;
    along[depth_axis] = static_cast<double>(one_voxel) / static_cast<double>(planes_per_voxel);
    along[columns.axis] = static_cast<double>(columns.slope);
    along[rows.axis] = static_cast<double>(rows.slope);
    return (ascending ? 1.0 : -1.0) * along;
  }
};

}  // namespace teravox
