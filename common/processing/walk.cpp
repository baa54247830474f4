#include "common/processing/walk.hpp"

#include <limits>

namespace teravox {
namespace {

Box half_of(const Box& box, int axis, Index which) {
  return box.with(axis, box.along(axis).share(which, 2));
}

/// Returns how many times more voxels two halves need than the whole does.
double cost_of_halving(const Box& box, int axis, const Needs& needs) {
  if (box.shape()[axis] < 2) return std::numeric_limits<double>::infinity();
  const Index halves =
      needs(half_of(box, axis, 0)).volume() + needs(half_of(box, axis, 1)).volume();
  return static_cast<double>(halves) / static_cast<double>(greater<Index>(1, needs(box).volume()));
}

void cut_by_plane(const Box& box, const Needs& needs, Index most_voxels, std::vector<Box>& pieces) {
  const Index voxels = greater(box.volume(), needs(box).volume());
  if (voxels <= most_voxels) return pieces.push_back(box);
  // Rows are cut only where that is clearly cheaper, since long ones are read fastest.
  const double across_rows = cost_of_halving(box, x_axis, needs);
  const double between_rows = cost_of_halving(box, y_axis, needs);
  const double cost = lesser(across_rows, between_rows);
  int axis = between_rows <= across_rows + 0.02 ? y_axis : x_axis;
  constexpr Index channels_to_share = 16;
  if (const Index channels = box.shape().z; channels > 1) {
    if (cost > 1.2 || voxels / channels * channels_to_share <= most_voxels) axis = z_axis;
  } else if (box.volume() == 1 || (cost > 1.6 && box.volume() <= most_voxels)) {
    return pieces.push_back(box);
  }
  for (const Index which : {0, 1})
    cut_by_plane(half_of(box, axis, which), needs, most_voxels, pieces);
}

}  // namespace

std::vector<Box> cut_for_walk(Walk walk, const Box& box, const Needs& needs, Index most_voxels) {
  if (box.empty()) return {};
  if (walk == Walk::by_voxel) return cut_into_pieces(box, most_voxels);
  std::vector<Box> pieces;
  if (walk == Walk::by_plane) {
    cut_by_plane(box, needs, most_voxels, pieces);
    return pieces;
  }
  const Index channels = greater(box.shape().z, needs(box).shape().z);
  pieces = cut_into_pieces(box.with(z_axis, {0, 1}), greater<Index>(1, most_voxels / channels));
  for (Box& piece : pieces) piece = piece.with(z_axis, box.along(z_axis));
  return pieces;
}

}  // namespace teravox
