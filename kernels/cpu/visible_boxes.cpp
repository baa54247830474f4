#include "kernels/cpu/visible_boxes.hpp"

#include <span>

#include "kernels/cpu/brick_scan.hpp"

namespace teravox::cpu {
namespace {

constexpr Index half_voxel = one_voxel / 2;
constexpr Index steps = BrickBoxes::steps_per_voxel;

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
  constexpr double to_start_box = 100;
  constexpr double to_start_line = 24;
  constexpr auto side = static_cast<double>(BrickGrid::side);
  double work = 0;
  for (const BrickBoxes::Corners& box : std::span(brick.boxes).first(brick.count)) {
    const auto size = [&](int axis) {
      return (box.end.at(axis) - box.begin.at(axis)) / double{steps};
    };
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

/// Returns a box's positions along one axis, among those that the cast's part owns.
Range positions_of(const RayCast& cast, const BrickBoxes::Corners& corners, Voxel brick, int axis) {
  const Index first =
      BrickGrid{cast.view.stored}.voxels_of(axis, {brick[axis], brick[axis] + 1}).begin;
  const auto position = [&](Index step) {
    return (first - BrickBoxes::voxels_before) * one_voxel + step * (one_voxel / steps);
  };
  // At the centre of a dark voxel, the bright one beside it has no weight.
  const Index open = corners.begin.at(axis) % steps == 0 ? 1 : 0;
  Range positions{position(corners.begin.at(axis)) + open, position(corners.end.at(axis))};
  // Beyond the outer centres, the samples repeat those at the centres.
  const Range bounds = cast.lattice.bounds.along(axis);
  const Range centres{bounds.begin * one_voxel, (bounds.end - 1) * one_voxel + 1};
  if (overlap(positions, centres).empty()) return {};
  if (positions.begin <= centres.begin) positions.begin -= half_voxel;
  if (positions.end >= centres.end) positions.end += half_voxel;
  const Range owned = cast.part.along(axis);
  return overlap(positions,
                 {owned.begin * one_voxel - half_voxel, owned.end * one_voxel - half_voxel});
}

/// Most boxes around peaks of the noise fall between the rays.
bool holds_a_sample(const RayCast& cast, const Box& positions) {
  const Lattice& lattice = cast.lattice;
  const Range depths = positions.along(lattice.depth_axis);
  const Range samples =
      lattice.samples_on(lattice.planes_of({owner_of(depths.begin), owner_of(depths.end - 1) + 1}));
  for (Index sample = samples.begin; sample < samples.end; ++sample) {
    const Index plane = lattice.plane_of(sample);
    if (depths.contains(lattice.depth_position(plane)) &&
        !overlap(rays_in(positions, lattice.rows, plane), cast.rows).empty() &&
        !rays_in(positions, lattice.columns, plane).empty())
      return true;
  }
  return false;
}

void list_boxes(const RayCast& cast, Index offset, std::vector<VisibleBox>& list) {
  const Voxel brick = BrickGrid{cast.view.stored}.bricks().voxel_at(offset);
  const BrickBoxes& known = (*cast.known_boxes)[offset];
  for (const BrickBoxes::Corners& corners : std::span(known.boxes).first(known.count)) {
    const Range x = positions_of(cast, corners, brick, x_axis);
    const Range y = positions_of(cast, corners, brick, y_axis);
    const Range z = positions_of(cast, corners, brick, z_axis);
    const Box positions{{x.begin, y.begin, z.begin}, {x.end, y.end, z.end}};
    if (!x.empty() && !y.empty() && !z.empty() && holds_a_sample(cast, positions))
      list.push_back({positions, known.floor, cast.bricks[offset]});
  }
}

}  // namespace

std::optional<VisibleBoxes> visible_boxes_of(ThreadPool& pool, const RayCast& cast) {
  if (cast.known_boxes == nullptr || (!cast.clip && cast.floor_of({}) == -infinity)) return {};
  const BrickGrid grid{cast.view.stored};
  cast.known_boxes->resize(static_cast<std::size_t>(grid.bricks().volume()));
  const std::vector<Index> offsets = showing_bricks(cast);
  if (!are_boxes_quicker(cast, offsets)) return {};
  std::vector<std::vector<VisibleBox>> lists(ceil_div(std::ssize(offsets), 64));
  pool.for_each(std::ssize(lists), [&](Index index, int /*worker*/) {
    if (cast.is_cancelled()) return;
    const Range share = Range{0, std::ssize(offsets)}.share(index, std::ssize(lists));
    const auto some = std::span(offsets).subspan(share.begin, share.size());
    scan_bricks(cast, some);
    for (const Index offset : some) list_boxes(cast, offset, lists[index]);
  });

  const int depth = cast.lattice.depth_axis;
  VisibleBoxes layers(static_cast<std::size_t>(grid.bricks().end[depth]));
  for (const std::vector<VisibleBox>& list : lists) {
    for (const VisibleBox& box : list)
      layers[grid.brick_of(depth, owner_of(box.positions.begin[depth]))].push_back(box);
  }
  return layers;
}

}  // namespace teravox::cpu
