#include "common/statistics/mini_map.hpp"

#include <algorithm>
#include <cmath>

namespace teravox {

NoiseCellGrid NoiseCellGrid::of(const Box& box, Point cell_size) {
  NoiseCellGrid grid{box, {}};
  for (const int axis : memory_order) {
    const double voxels = to_point(box.shape())[axis];
    grid.counts[axis] =
        static_cast<Index>(std::clamp(std::floor(voxels / cell_size[axis] + 0.5), 1.0, voxels));
  }
  return grid;
}

Index NoiseCellGrid::largest_cell_voxels() const {
  Index voxels = 1;
  for (const int axis : memory_order) voxels *= ceil_div(box.shape()[axis], counts[axis]);
  return voxels;
}

Box NoiseCellGrid::cells_starting_in(const Box& voxels) const {
  Box found;
  for (const int axis : memory_order) {
    const auto first_from = [&](Index voxel) {
      return ceil_div((voxel - box.begin[axis]) * counts[axis], box.shape()[axis]);
    };
    found = found.with(axis, {first_from(voxels.begin[axis]), first_from(voxels.end[axis])});
  }
  return overlap(found, cells());
}

float NoiseCellGrid::coordinate(int axis, Index voxel) const {
  const auto middle = [&](Index cell) {
    return static_cast<double>(edge(axis, cell) + edge(axis, cell + 1) - 1) / 2;
  };
  const auto place = static_cast<double>(voxel);
  const Index last = counts[axis] - 1;
  if (place <= middle(0)) return 0;
  if (place >= middle(last)) return static_cast<float>(last);
  Index cell = ceil_div((voxel + 1 - box.begin[axis]) * counts[axis], box.shape()[axis]) - 1;
  if (place < middle(cell)) --cell;
  return static_cast<float>(static_cast<double>(cell) +
                            (place - middle(cell)) / (middle(cell + 1) - middle(cell)));
}

Box NoiseCellGrid::cells_around(const Box& voxels) const {
  Box found;
  if (voxels.empty()) return found;
  for (const int axis : memory_order) {
    // One more on each side, because rounding can move a coordinate past a whole number.
    found = found.with(axis, {static_cast<Index>(coordinate(axis, voxels.begin[axis])) - 1,
                              static_cast<Index>(coordinate(axis, voxels.end[axis] - 1)) + 3});
  }
  return overlap(found, cells());
}

MiniMap MiniMap::cut(const Box& some) const {
  MiniMap part{grid, some, {}, {}};
  for (Index offset = 0; offset < some.volume(); ++offset) {
    const Index from = cells.offset_of(some.voxel_at(offset));
    part.centers.push_back(centers[from]);
    part.sigmas.push_back(sigmas[from]);
  }
  return part;
}

}  // namespace teravox
