#include "gpu_client/storage/brick_parts.hpp"

namespace teravox {

BrickLayers::BrickLayers(Device& device, const BrickGrid& grid, const ValueRange* bricks,
                         const Box& box)
    : grid_(grid),
      held_(grid.bricks().with(z_axis, grid.bricks_of(z_axis, box.along(z_axis)))),
      ranges_(download(device, bricks + grid.bricks().offset_of(held_.begin), held_.volume())) {}

ValueRange BrickLayers::range_of(const Box& voxels) const {
  const Box bricks = overlap(grid_.bricks_of(voxels), held_);
  ValueRange range;
  for (Index index = 0; index < bricks.volume(); ++index)
    range.merge(ranges_[held_.offset_of(bricks.voxel_at(index))]);
  return range;
}

std::vector<Box> BrickLayers::parts_where(const Box& box,
                                          const std::function<bool(ValueRange)>& counts,
                                          Index most_voxels) const {
  std::vector<Box> parts;
  const Box bricks = grid_.bricks_of(box);
  for (Index z = bricks.begin.z; z < bricks.end.z; ++z) {
    Index needed = 0;
    for (Index y = bricks.begin.y; y < bricks.end.y; ++y) {
      Range columns;
      for (Index x = bricks.begin.x; x < bricks.end.x; ++x) {
        if (counts(ranges_[held_.offset_of({x, y, z})])) columns = hull(columns, {x, x + 1});
      }
      if (columns.empty()) continue;
      const Box row =
          overlap(grid_.voxels_of({{columns.begin, y, z}, {columns.end, y + 1, z + 1}}), box);
      if (needed > 0 &&
          hull(parts.back(), row).volume() <= lesser(most_voxels, 2 * (needed + row.volume()))) {
        parts.back() = hull(parts.back(), row);
        needed += row.volume();
        continue;
      }
      const std::vector<Box> pieces =
          cut_into_pieces(row, greater<Index>(most_voxels, 4096), {y_axis, z_axis, x_axis});
      parts.insert(parts.end(), pieces.begin(), pieces.end());
      needed = pieces.size() == 1 ? row.volume() : 0;
    }
  }
  return parts;
}

}  // namespace teravox
