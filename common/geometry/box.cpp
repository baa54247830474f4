#include "common/geometry/box.hpp"

namespace teravox {
namespace {

void append_pieces(const Box& box, Index max_voxels, const AxisOrder& order, std::size_t level,
                   std::vector<Box>& pieces) {
  const int axis = order[level];
  const Range range = box.along(axis);
  const Index layer_voxels = box.volume() / range.size();
  const Index parts = ceil_div(range.size(), greater<Index>(1, max_voxels / layer_voxels));
  for (Index part = 0; part < parts; ++part) {
    const Box piece = box.with(axis, range.share(part, parts));
    if (layer_voxels <= max_voxels || level == 0) {
      pieces.push_back(piece);
    } else {
      append_pieces(piece, max_voxels, order, level - 1, pieces);
    }
  }
}

}  // namespace

std::vector<Box> cut_into_pieces(const Box& box, Index max_voxels, const AxisOrder& order) {
  std::vector<Box> pieces;
  if (!box.empty()) append_pieces(box, max_voxels, order, order.size() - 1, pieces);
  return pieces;
}

std::vector<Box> cut_into_tiles(const Box& box, Voxel shape) {
  std::vector<Box> tiles;
  for (Voxel at = box.begin; at.z < box.end.z; at.z += shape.z) {
    for (at.y = box.begin.y; at.y < box.end.y; at.y += shape.y) {
      for (at.x = box.begin.x; at.x < box.end.x; at.x += shape.x)
        tiles.push_back(overlap({at, at + shape}, box));
    }
  }
  return tiles;
}

Box tiles_touched(const Box& box, Voxel tile) {
  if (box.empty()) return {};
  Box touched;
  for (const int axis : memory_order) {
    touched = touched.with(
        axis, {floor_div(box.begin[axis], tile[axis]), ceil_div(box.end[axis], tile[axis])});
  }
  return touched;
}

std::vector<Box> cut_at_tiles(const Box& box, Voxel tile, Index most_tiles,
                              const AxisOrder& order) {
  std::vector<Box> pieces = cut_into_pieces(tiles_touched(box, tile), most_tiles, order);
  for (Box& piece : pieces) {
    for (const int axis : memory_order)
      piece = piece.with(axis, {piece.begin[axis] * tile[axis], piece.end[axis] * tile[axis]});
    piece = overlap(piece, box);
  }
  return pieces;
}

std::vector<Box> cut_for_rim(const Box& box, Voxel rim, Index max_voxels) {
  if (box.empty()) return {};
  constexpr Voxel cost_of_a_cut{1024, 16, 1};
  Voxel parts{1, 1, 1};
  while (true) {
    Voxel side;
    int best = -1;
    double most_slender = 0;
    for (const int axis : memory_order) {
      side[axis] = ceil_div(box.shape()[axis], parts[axis]);
      const double slenderness = to_point(side)[axis] / to_point(2 * rim + cost_of_a_cut)[axis];
      if (side[axis] <= greater<Index>(1, rim[axis]) || slenderness <= most_slender) continue;
      best = axis;
      most_slender = slenderness;
    }
    if (best < 0 || Box{{}, side + 2 * rim}.volume() <= max_voxels) break;
    parts[best] = lesser(box.shape()[best], parts[best] + 1 + parts[best] / 8);
  }
  const Box grid{{}, parts};
  std::vector<Box> pieces(static_cast<std::size_t>(grid.volume()));
  for (Index index = 0; index < grid.volume(); ++index) {
    for (const int axis : memory_order) {
      pieces[index] =
          pieces[index].with(axis, box.along(axis).share(grid.voxel_at(index)[axis], parts[axis]));
    }
  }
  return pieces;
}

std::string box_text(const Box& box) {
  std::string text;
  for (const int axis : memory_order) {
    if (axis != x_axis) text += ',';
    text += std::to_string(box.begin[axis]) + ':' + std::to_string(box.end[axis]);
  }
  return text;
}

std::string shape_text(Voxel shape) {
  return std::to_string(shape.x) + " x " + std::to_string(shape.y) + " x " +
         std::to_string(shape.z);
}

}  // namespace teravox
