// Half-open ranges of indexes, and boxes of voxels.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "common/geometry/vec.hpp"

namespace teravox {

struct Range {
  Index begin = 0;
  Index end = 0;

  [[nodiscard]] TERAVOX_HOST_DEVICE constexpr Index size() const {
    return greater<Index>(0, end - begin);
  }
  [[nodiscard]] TERAVOX_HOST_DEVICE constexpr bool empty() const { return end <= begin; }
  [[nodiscard]] TERAVOX_HOST_DEVICE constexpr bool contains(Index index) const {
    return index >= begin && index < end;
  }
  /// Cuts the range into `parts` nearly equal parts, and returns the one numbered `index`.
  [[nodiscard]] TERAVOX_HOST_DEVICE constexpr Range share(Index index, Index parts) const {
    return {begin + size() * index / parts, begin + size() * (index + 1) / parts};
  }
  friend bool operator==(const Range&, const Range&) = default;
};

TERAVOX_HOST_DEVICE constexpr Range overlap(Range a, Range b) {
  const Index begin = greater(a.begin, b.begin);
  return {begin, greater(begin, lesser(a.end, b.end))};
}

/// Returns the smallest range that holds both.
TERAVOX_HOST_DEVICE constexpr Range hull(Range a, Range b) {
  if (a.empty()) return b;
  if (b.empty()) return a;
  return {lesser(a.begin, b.begin), greater(a.end, b.end)};
}

/// Returns the first index for which `holds` is true, or the range's end if there is none. Once
/// true, it must stay true for all later indexes.
template <class Holds>
TERAVOX_HOST_DEVICE Index first_where(Range range, Holds holds) {
  while (!range.empty()) {
    const Index middle = range.begin + range.size() / 2;
    range = holds(middle) ? Range{range.begin, middle} : Range{middle + 1, range.end};
  }
  return range.begin;
}

struct Box {
  Voxel begin;
  Voxel end;

  [[nodiscard]] TERAVOX_HOST_DEVICE constexpr Range along(int axis) const {
    return {begin[axis], end[axis]};
  }
  [[nodiscard]] TERAVOX_HOST_DEVICE constexpr Voxel shape() const {
    return {along(x_axis).size(), along(y_axis).size(), along(z_axis).size()};
  }
  [[nodiscard]] TERAVOX_HOST_DEVICE constexpr Index volume() const {
    return shape().x * shape().y * shape().z;
  }
  [[nodiscard]] TERAVOX_HOST_DEVICE constexpr bool empty() const { return volume() == 0; }
  [[nodiscard]] TERAVOX_HOST_DEVICE constexpr bool contains(Voxel voxel) const {
    return along(x_axis).contains(voxel.x) && along(y_axis).contains(voxel.y) &&
           along(z_axis).contains(voxel.z);
  }
  [[nodiscard]] constexpr bool contains(const Box& other) const {
    return other.empty() || (contains(other.begin) && contains(other.end - Voxel{1, 1, 1}));
  }
  [[nodiscard]] constexpr Box with(int axis, Range range) const {
    Box box = *this;
    box.begin[axis] = range.begin;
    box.end[axis] = range.end;
    return box;
  }
  [[nodiscard]] TERAVOX_HOST_DEVICE constexpr Box grown(Index rim) const {
    return {begin - Voxel{rim, rim, rim}, end + Voxel{rim, rim, rim}};
  }
  [[nodiscard]] constexpr Box moved(Voxel shift) const { return {begin + shift, end + shift}; }
  /// Returns the voxel at this offset in storage order, in which x varies fastest.
  [[nodiscard]] TERAVOX_HOST_DEVICE constexpr Voxel voxel_at(Index offset) const {
    const Index row = offset / shape().x;
    return begin + Voxel{offset % shape().x, row % shape().y, row / shape().y};
  }
  [[nodiscard]] TERAVOX_HOST_DEVICE constexpr Voxel strides() const {
    return {1, shape().x, shape().x * shape().y};
  }
  [[nodiscard]] TERAVOX_HOST_DEVICE constexpr Index offset_of(Voxel voxel) const {
    return dot(voxel - begin, strides());
  }
  friend bool operator==(const Box&, const Box&) = default;
};

TERAVOX_HOST_DEVICE constexpr Box overlap(const Box& a, const Box& b) {
  const Range x = overlap(a.along(x_axis), b.along(x_axis));
  const Range y = overlap(a.along(y_axis), b.along(y_axis));
  const Range z = overlap(a.along(z_axis), b.along(z_axis));
  return {{x.begin, y.begin, z.begin}, {x.end, y.end, z.end}};
}

constexpr Box box_of_voxel(Voxel voxel) { return {voxel, voxel + Voxel{1, 1, 1}}; }

constexpr Box hull(const Box& a, const Box& b) {
  if (a.empty()) return b;
  if (b.empty()) return a;
  Box both;
  for (const int axis : {x_axis, y_axis, z_axis})
    both = both.with(axis, hull(a.along(axis), b.along(axis)));
  return both;
}

/// Lists the cube's axes from the fastest-varying to the slowest, in memory or in a file.
using AxisOrder = std::array<int, 3>;
inline constexpr AxisOrder memory_order{x_axis, y_axis, z_axis};

/// Cuts a box into pieces of at most `max_voxels` that follow each other in the given order.
std::vector<Box> cut_into_pieces(const Box& box, Index max_voxels,
                                 const AxisOrder& order = memory_order);

/// Cuts a box into tiles of this shape, in the order of memory. Those at the far faces are smaller.
std::vector<Box> cut_into_tiles(const Box& box, Voxel shape);

/// Returns the numbers of the tiles that a box touches, where the first starts at voxel 0, 0, 0.
Box tiles_touched(const Box& box, Voxel tile);

/// Cuts a box only at the faces of tiles that start at voxel 0, 0, 0. Each piece touches at most
/// `most_tiles` of them.
std::vector<Box> cut_at_tiles(const Box& box, Voxel tile, Index most_tiles,
                              const AxisOrder& order = memory_order);

/// Cuts a box into compact pieces that have at most `max_voxels` with a rim this wide, unless the
/// rim would be most of a piece. Rows are cut last, since long ones are read fastest.
std::vector<Box> cut_for_rim(const Box& box, Voxel rim, Index max_voxels);

/// Formats a box as --box takes it: "x0:x1,y0:y1,z0:z1".
std::string box_text(const Box& box);
/// Formats a shape as in "512 x 512 x 100".
std::string shape_text(Voxel shape);

}  // namespace teravox
