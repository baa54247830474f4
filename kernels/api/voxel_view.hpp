// Voxels and their brick summaries as kernels see them, in the memory of one device.
#pragma once

#include "common/geometry/box.hpp"

namespace teravox {

/// Returns a box of one row, so that a plain list can be treated as voxels.
inline Box list_of(Index count) { return {{}, {count, 1, 1}}; }

/// Views float32 voxels, with x varying fastest and NaN for blanks. Coordinates are the cube's.
struct VoxelView {
  const float* voxels = nullptr;
  Box stored;

  static VoxelView of_list(const float* values, Index count) { return {values, list_of(count)}; }
  [[nodiscard]] TERAVOX_HOST_DEVICE const float* at(Voxel voxel) const {
    return voxels + stored.offset_of(voxel);
  }
};

/// This is like a VoxelView, but its voxels can be written.
struct VoxelTarget {
  float* voxels = nullptr;
  Box stored;

  [[nodiscard]] TERAVOX_HOST_DEVICE float* at(Voxel voxel) const {
    return voxels + stored.offset_of(voxel);
  }
};

/// Describes a chunk as runs of contiguous memory: whole planes where possible, otherwise rows.
struct Spans {
  const float* first = nullptr;
  Voxel shape;  ///< x is the length of a run; y and z count runs.
  Voxel strides;

  TERAVOX_HOST_DEVICE Spans(const VoxelView& view, const Box& chunk)
      : first(view.at(chunk.begin)), shape(chunk.shape()), strides(view.stored.strides()) {
    if (shape.x == strides.y) shape = {shape.x * shape.y, 1, shape.z};
    if (shape.x == strides.z) shape = {shape.x * shape.z, 1, 1};
  }
  [[nodiscard]] TERAVOX_HOST_DEVICE const float* start(Index y, Index z) const {
    return first + y * strides.y + z * strides.z;
  }
};

/// The range is empty, with min above max, if every value is blank.
struct ValueRange {
  float min = infinity;
  float max = -infinity;

  [[nodiscard]] TERAVOX_HOST_DEVICE bool empty() const { return min > max; }
  /// A blank changes nothing.
  TERAVOX_HOST_DEVICE void include(float value) {
    min = lesser(min, value);
    max = greater(max, value);
  }
  TERAVOX_HOST_DEVICE void merge(const ValueRange& other) {
    min = lesser(min, other.min);
    max = greater(max, other.max);
  }
  friend bool operator==(const ValueRange&, const ValueRange&) = default;
};

/// Bricks tile a stored box from its first voxel. A brick's summary is the range of its values and
/// of a one-voxel rim, so it bounds every sample whose nearest voxel lies in the brick.
struct BrickGrid {
  static constexpr Index side = 16;

  Box stored;

  /// Returns the box of all the bricks, counted in bricks from zero.
  [[nodiscard]] TERAVOX_HOST_DEVICE Box bricks() const {
    const Voxel shape = stored.shape();
    return {{}, {ceil_div(shape.x, side), ceil_div(shape.y, side), ceil_div(shape.z, side)}};
  }
  [[nodiscard]] TERAVOX_HOST_DEVICE Index brick_of(int axis, Index voxel) const {
    return (voxel - stored.begin[axis]) / side;
  }
  [[nodiscard]] TERAVOX_HOST_DEVICE Range bricks_of(int axis, Range voxels) const {
    if (voxels.empty()) return {};
    return {brick_of(axis, voxels.begin), brick_of(axis, voxels.end - 1) + 1};
  }
  /// The result may reach past the stored box.
  [[nodiscard]] TERAVOX_HOST_DEVICE Range voxels_of(int axis, Range bricks) const {
    return {stored.begin[axis] + bricks.begin * side, stored.begin[axis] + bricks.end * side};
  }
  [[nodiscard]] Box bricks_of(const Box& voxels) const {
    Box some;
    for (const int axis : memory_order) some = some.with(axis, bricks_of(axis, voxels.along(axis)));
    return some;
  }
  [[nodiscard]] Box voxels_of(const Box& some) const {
    return {stored.begin + side * some.begin, stored.begin + side * some.end};
  }
  [[nodiscard]] TERAVOX_HOST_DEVICE Box with_rim(Voxel brick) const {
    const Voxel first = stored.begin + side * brick;
    return overlap(Box{first, first + Voxel{side, side, side}}.grown(1), stored);
  }
};

}  // namespace teravox
