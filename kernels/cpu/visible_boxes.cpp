#include "kernels/cpu/visible_boxes.hpp"

#include <span>

#include "kernels/cpu/brick_scan.hpp"

namespace teravox::cpu {
namespace {

constexpr Index half_voxel = one_voxel / 2;

/// Returns the offsets of the bricks in view that can show, in ascending order.
std::vector<Index> showing_bricks(const RayCast& cast) {
  const BrickGrid grid{cast.view.stored};
  const Box all = grid.bricks();
  std::vector<Index> offsets;
  for (Index z = 0; z < all.end.z; ++z) {
    const Box seen = grid.bricks_of(cast.crossed(grid.voxels_of(all.with(z_axis, {z, z + 1}))));
    if (seen.empty()) continue;
    for (Index y = seen.begin.y; y < seen.end.y; ++y) {
      const Index row = all.offset_of({0, y, z});
      for (Index offset = row + seen.begin.x; offset < row + seen.end.x; ++offset) {
        if (cast.shows(cast.bricks[offset])) offsets.push_back(offset);
      }
    }
  }
  return offsets;
}

/// Estimates the time that a brick's boxes take, as a share of the whole brick's.
double share_of_work(const BrickBoxes& brick, const Lattice& lattice) {
  // Costs are in samples. The lines of whole bricks usually run on through their neighbours.
  constexpr double to_start_box = 200;
  constexpr double to_start_line = 24;
  constexpr auto side = static_cast<double>(BrickGrid::side);
  double work = 0;
  for (const BrickBoxes::Corners& box : std::span(brick.boxes).first(brick.count)) {
    const auto size = [&](int axis) { return (box.end.at(axis) - box.begin.at(axis)) / 2.0; };
    work += to_start_box + size(lattice.depth_axis) * size(lattice.rows.axis) *
                               (to_start_line + size(lattice.columns.axis));
  }
  return work / (side * side * (side + to_start_line / 4));
}

/// Judges from a few of the bricks.
bool are_boxes_quicker(const RayCast& cast, const std::vector<Index>& offsets) {
  const Index count = lesser<Index>(64, std::ssize(offsets));
  double work = 0;
  for (Index index = 0; index < count; ++index) {
    const Index offset = offsets[(2 * index + 1) * offsets.size() / (2 * count)];
    scan_bricks(cast, {&offset, 1});
    work += share_of_work((*cast.known_boxes)[offset], cast.lattice);
    // The boxes are read less regularly, so they break even at about half of the work.
    if (work > 0.45 * static_cast<double>(count)) return false;
  }
  return true;
}

Box positions_of(const BrickBoxes::Corners& corners, Voxel first_voxel) {
  Box positions;
  for (const int axis : memory_order) {
    const Index origin = (first_voxel[axis] - 2) * one_voxel;
    // An even corner is at the centre of a dark voxel, where the bright one has no weight.
    const Index open = corners.begin.at(axis) % 2 == 0 ? 1 : 0;
    positions.begin[axis] = origin + corners.begin.at(axis) * half_voxel + open;
    positions.end[axis] = origin + corners.end.at(axis) * half_voxel;
  }
  return positions;
}

}  // namespace

std::optional<VisibleBoxes> visible_boxes_of(ThreadPool& pool, const RayCast& cast) {
  if (cast.known_boxes == nullptr || (!cast.clip && cast.floor_of({}) == -infinity)) return {};
  const BrickGrid grid{cast.view.stored};
  cast.known_boxes->resize(static_cast<std::size_t>(grid.bricks().volume()));
  const std::vector<Index> offsets = showing_bricks(cast);
  if (!are_boxes_quicker(cast, offsets)) return {};
  pool.for_each_band({0, std::ssize(offsets)}, 32, [&](Range some) {
    if (!cast.is_cancelled())
      scan_bricks(cast, std::span(offsets).subspan(some.begin, some.size()));
  });

  const int depth = cast.lattice.depth_axis;
  const Box owned = Box{one_voxel * cast.part.begin, one_voxel * cast.part.end}.moved(
      {-half_voxel, -half_voxel, -half_voxel});
  VisibleBoxes layers(static_cast<std::size_t>(grid.bricks().end[depth]));
  for (const Index offset : offsets) {
    const Voxel brick = grid.bricks().voxel_at(offset);
    const Voxel first = grid.voxels_of(box_of_voxel(brick)).begin;
    const BrickBoxes& known = (*cast.known_boxes)[offset];
    for (const BrickBoxes::Corners& corners : std::span(known.boxes).first(known.count)) {
      layers[brick[depth]].push_back(
          {overlap(positions_of(corners, first), owned), known.floor, cast.bricks[offset]});
    }
  }
  return layers;
}

}  // namespace teravox::cpu
