#include "kernels/cpu/brick_scan.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/brick_scan.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/lanes.inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {
namespace {

using Corners = BrickBoxes::Corners;
constexpr Index steps = BrickBoxes::steps_per_voxel;

bool do_overlap(const Corners& a, const Corners& b) {
  return std::ranges::all_of(memory_order, [&](int axis) {
    return a.begin.at(axis) < b.end.at(axis) && b.begin.at(axis) < a.end.at(axis);
  });
}

Corners hull_of(Corners a, const Corners& b) {
  for (const int axis : memory_order) {
    a.begin.at(axis) = lesser(a.begin.at(axis), b.begin.at(axis));
    a.end.at(axis) = greater(a.end.at(axis), b.end.at(axis));
  }
  return a;
}

int volume_of(const Corners& box) {
  return (box.end[0] - box.begin[0]) * (box.end[1] - box.begin[1]) * (box.end[2] - box.begin[2]);
}

/// Joins a box to those that it overlaps. If there is no room, it joins the one that grows least.
void add_box(BrickBoxes& brick, Corners box) {
  for (;;) {
    const std::span all = std::span(brick.boxes).first(brick.count);
    auto other =
        std::ranges::find_if(all, [&](const Corners& one) { return do_overlap(one, box); });
    if (other == all.end() && all.size() < brick.boxes.size()) break;
    if (other == all.end()) {
      other = std::ranges::min_element(all, {}, [&](const Corners& one) {
        return volume_of(hull_of(one, box)) - volume_of(one);
      });
    }
    box = hull_of(box, *other);
    *other = all.back();
    --brick.count;
  }
  brick.boxes.at(brick.count++) = box;
}

/// Returns the part of a brick within some steps of these voxels, which count from its first.
Corners around(const Box& voxels, Index reach) {
  const auto centre_of = [](Index voxel) { return (voxel + BrickBoxes::voxels_before) * steps; };
  const auto within_brick = [&](Index step) {
    return static_cast<std::uint8_t>(
        clamped(step, centre_of(0) - steps / 2, centre_of(BrickGrid::side) - steps / 2));
  };
  Corners corners{};
  for (const int axis : memory_order) {
    corners.begin.at(axis) = within_brick(centre_of(voxels.begin[axis]) - reach);
    corners.end.at(axis) = within_brick(centre_of(voxels.end[axis] - 1) + reach);
  }
  return corners;
}

/// Returns how many steps from a bright voxel it can lift a sample above the floor. A peak of the
/// noise seldom reaches far, since its weight falls off and its neighbours are much darker.
Index reach_of(const VoxelView& view, Voxel peak, float floor) {
  const Box near = overlap(box_of_voxel(peak).grown(1), view.stored);
  const float* const own = view.at(peak);
  float second = -infinity;
  for (Index z = near.begin.z; z < near.end.z; ++z) {
    for (Index y = near.begin.y; y < near.end.y; ++y) {
      for (const float& value : std::span(view.at({near.begin.x, y, z}), near.shape().x)) {
        if (&value != own && value > second) second = value;
      }
    }
  }
  const double voxels = (double{*own} - floor) / (double{*own} - second);
  return second < floor && voxels < 0.99 ? static_cast<Index>((voxels + 0.01) * steps) + 1 : steps;
}

struct Scan {
  BrickBoxes* boxes;
  Box voxels;  ///< These count from the brick's first voxel, and include its rim.
  Voxel first;
  const float* first_voxel;
};

HWY_NOINLINE void add_row(const VoxelView& view, const Scan& scan, const float* row, Index y,
                          Index z) {
  Range above = scan.voxels.along(x_axis);
  const auto is_above = [&](Index x) { return row[x] > scan.boxes->floor; };
  while (!above.empty() && !is_above(above.begin)) ++above.begin;
  while (!above.empty() && !is_above(above.end - 1)) --above.end;
  if (above.empty()) return;
  const Box voxels = box_of_voxel({0, y, z}).with(x_axis, above);
  const Corners box = around(
      voxels,
      above.size() > 1 ? steps : reach_of(view, scan.first + voxels.begin, scan.boxes->floor));
  if (volume_of(box) > 0) add_box(*scan.boxes, box);
}

/// The bricks take turns at each row, so that neighbours read the memory in long runs.
void scan_rows(const VoxelView& view, std::span<const Scan> scans) {
  const Voxel strides = view.stored.strides();
  for (Index z = -1; z <= BrickGrid::side; ++z) {
    for (Index y = -1; y <= BrickGrid::side; ++y) {
      for (const Scan& scan : scans) {
        if (!scan.voxels.contains(Voxel{0, y, z})) continue;
        const float* const row = scan.first_voxel + (y * strides.y + z * strides.z);
        const Range columns = scan.voxels.along(x_axis);
        for (const Index x : {columns.begin, Index{0}, columns.end - 1})
          __builtin_prefetch(row + x + strides.z);
        Floats greatest = all(-infinity);
        for (Index x = columns.begin; x < columns.end; x += lanes)
          greatest = keep_max(greatest, load(row + x));
        if (HWY_UNLIKELY(any(hn::Gt(greatest, all(scan.boxes->floor)))))
          add_row(view, scan, row, y, z);
      }
    }
  }
}

}  // namespace

void scan_outdated_bricks(const RayCast& cast, std::span<const Index> offsets) {
  const BrickGrid grid{cast.view.stored};
  std::vector<Scan> scans;
  scans.reserve(offsets.size());
  for (const Index offset : offsets) {
    const Voxel brick = grid.bricks().voxel_at(offset);
    const float floor = cast.floor_of(brick);
    BrickBoxes& boxes = (*cast.known_boxes)[offset];
    if (boxes.floor == floor) continue;
    boxes = {.floor = floor};
    const Voxel first = grid.voxels_of(box_of_voxel(brick)).begin;
    scans.push_back(
        {&boxes, grid.with_rim(brick).moved(Voxel{} - first), first, cast.view.at(first)});
  }
  if (!scans.empty()) scan_rows(cast.view, scans);
}

}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace teravox::cpu {

HWY_EXPORT(scan_outdated_bricks);

void scan_bricks(const RayCast& cast, std::span<const Index> offsets) {
  HWY_DYNAMIC_DISPATCH(scan_outdated_bricks)(cast, offsets);
}

}  // namespace teravox::cpu
#endif
