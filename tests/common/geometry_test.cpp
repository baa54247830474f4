// Properties of boxes, partitions, lattices and schedules, on seeded random cases.

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <cmath>

#include "common/geometry/partition.hpp"
#include "common/rendering/frame_plan.hpp"
#include "tests/common/random_cases.hpp"

namespace teravox {
namespace {

bool tile_exactly(const std::vector<Box>& parts, const Box& whole) {
  std::vector<int> covers(static_cast<std::size_t>(whole.volume()));
  for (const Box& part : parts) {
    if (!whole.contains(part)) return false;
    for (Index offset = 0; offset < part.volume(); ++offset)
      ++covers[whole.offset_of(part.voxel_at(offset))];
  }
  return std::ranges::count(covers, 1) == whole.volume();
}

RC_GTEST_PROP(Box, PiecesTileItAndKeepToTheLimit, ()) {
  const Box box = any_box(12);
  const Index limit = any(1, 400);
  const std::vector<Box> pieces = cut_into_pieces(box, limit, {z_axis, x_axis, y_axis});
  RC_ASSERT(tile_exactly(pieces, box));
  for (const Box& piece : pieces) RC_ASSERT(piece.volume() <= limit);
}

RC_GTEST_PROP(Partition, TilesTheCubeForAnyClientCount, ()) {
  const Box box = any_box(9);
  const Partition partition(box, static_cast<int>(any(1, 200)));
  std::vector<Box> parts;
  parts.reserve(200);
  for (int client = 0; client < partition.clients(); ++client)
    parts.push_back(partition.owned(client));
  RC_ASSERT(tile_exactly(parts, box));
}

TEST(Partition, IsBalancedAndCompact) {
  const Box box{{}, {1721, 1721, 1024}};
  for (const int clients : {2, 3, 7, 64, 96, 1000}) {
    const Partition partition(box, clients);
    for (int client = 0; client < clients; ++client) {
      const Point shape = to_point(partition.owned(client).shape());
      const double one_image_each_way = 1 / shape.x + 1 / shape.y + 1 / shape.z;
      EXPECT_NEAR(shape.x * shape.y * shape.z * clients / static_cast<double>(box.volume()), 1,
                  one_image_each_way);
      // x may be twice the longest other side, and a cut for three clients leaves a third of that.
      EXPECT_LE(std::max({shape.x, shape.y, shape.z}),
                6 * (std::min({shape.x, shape.y, shape.z}) + 1));
    }
  }
  EXPECT_EQ(Partition({{}, {512, 512, 512}}, 4).owned(3).shape().x, 512);
}

RC_GTEST_PROP(Partition, GivesEachNodeOneBox, ()) {
  const auto per_node = static_cast<int>(Index{1} << any(1, 3));
  const Partition partition({{}, {900, 800, 700}}, per_node * static_cast<int>(any(1, 100)));
  for (int first = 0; first < partition.clients(); first += per_node) {
    Box all;
    Index volume = 0;
    for (int client = first; client < first + per_node; ++client) {
      all = hull(all, partition.owned(client));
      volume += partition.owned(client).volume();
    }
    RC_ASSERT(all.volume() == volume);
  }
}

RC_GTEST_PROP(Lattice, StepsWithinAreThoseThatTheVoxelsOwn, ()) {
  const Index start = any(-40, 40) * one_voxel / 4;
  const Index step = any(1, 8) * one_voxel / 8 * (any(0, 1) * 2 - 1);
  const Range voxels{any(0, 5), any(6, 9)};
  const Range steps = steps_within(start, step, voxels);
  for (Index n = -200; n <= 200; ++n)
    RC_ASSERT(steps.contains(n) == voxels.contains(owner_of(start + n * step)));
}

/// Each pixel's cell coordinates must lead to the place where its ray crosses a plane.
void check_plan(const FramePlan& plan, const Camera& camera, const Box& box) {
  const Lattice& lattice = plan.lattice;
  const Index plane = any(0, lattice.planes_of(box.along(lattice.depth_axis)).end - 1);
  const double px = any_real(0, camera.width);
  const double py = any_real(0, camera.height);

  const Point origin = camera.ray_origin(px, py);
  const double depth = static_cast<double>(lattice.depth_position(plane)) / one_voxel;
  const Point crossing = origin + (depth - origin[lattice.depth_axis]) /
                                      camera.ray_direction()[lattice.depth_axis] *
                                      camera.ray_direction();
  const auto check = [&](const LatticeAxis& axis, const ScreenCellCoordinate& cell,
                         Index per_cell) {
    RC_ASSERT(axis.spacing <= one_voxel);
    RC_ASSERT(std::abs(axis.slope) <= one_voxel);
    const double ray = (cell.at_origin + px * cell.per_px + py * cell.per_py + 0.5) *
                           static_cast<double>(per_cell) -
                       0.5;
    const double position =
        static_cast<double>(axis.position(0, plane)) + ray * static_cast<double>(axis.spacing);
    // A slope is rounded to fixed point, and that error adds up from the middle plane outward.
    const Index middle = lattice.planes_of(box.along(lattice.depth_axis)).end / 2;
    const double drift = static_cast<double>(std::abs(plane - middle)) / one_voxel;
    RC_ASSERT(std::abs(position / one_voxel - crossing[axis.axis]) < std::max(1e-4, drift));
    if (box.along(axis.axis).contains(std::llround(crossing[axis.axis]))) {
      RC_ASSERT(ray >= 0);
      RC_ASSERT(ray <= static_cast<double>(axis.rays - 1));
    }
  };
  check(lattice.columns, plan.column, plan.cell.columns);
  check(lattice.rows, plan.row, plan.cell.rows);
}

RC_GTEST_PROP(FramePlan, PassesOverNoVoxelAndFollowsTheCamera, ()) {
  const Box box = any_box(40);
  const Camera camera = any_camera(box);
  check_plan(plan_frame(camera, box), camera, box);
}

RC_GTEST_PROP(FramePlan, BundlesAZoomedOutMaximumIntoEightMegabytes, ()) {
  // Sides of about a thousand give the densest cells.
  const Index longest = any(0, 3) == 0 ? 20'000 : 1500;
  const Box box{{}, {any(600, longest), any(600, longest), any(1, longest)}};
  const double z_scale = any(0, 1) == 0 ? 1 : default_z_scale(box.end);
  const Camera camera{any_real(-180, 180),
                      any_real(-90, 90),
                      middle_of(box),
                      1000,
                      1000,
                      default_scale(box.end, z_scale, 1000, 1000),
                      z_scale};
  const FramePlan plan = plan_for_mode(plan_frame(camera, box), RenderMode::maximum);
  RC_PRE(plan.zoomed_out);
  const FrameLayout rays =
      FrameLayout::covering(RenderMode::maximum, plan.lattice, box, {0, plan.lattice.rows.rays});
  RC_ASSERT(4 * rays.bundled(plan.bundle()).value_count() <= 8'000'000);
  check_plan(plan, camera, box);
}

}  // namespace
}  // namespace teravox
