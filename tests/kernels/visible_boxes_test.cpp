// The conformance suite checks the pictures. These tests check when visible boxes are used, and
// that they follow the floor.

#include "kernels/cpu/visible_boxes.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "common/rendering/frame_plan.hpp"
#include "kernels/cpu/cpu_device.hpp"

namespace teravox {
namespace {

class VisibleBoxesOfNoise : public testing::Test {
 protected:
  VisibleBoxesOfNoise() {
    std::mt19937 random(5);
    std::normal_distribution<float> noise;
    std::ranges::generate(voxels_, [&] { return noise(random); });
    kernel::summarize_bricks(*make_cpu_device(pool_), view(), bricks_.data());
  }

  [[nodiscard]] VoxelView view() const { return {voxels_.data(), box_}; }

  /// The rays are dense, and the faces of the box that they cross lie inside the stored voxels.
  [[nodiscard]] Lattice lattice() const {
    return plan_frame({25, 15, middle_of(box_), 300, 300, 2.7, 1}, box_.grown(-2), 1).lattice;
  }

  std::optional<cpu::VisibleBoxes> boxes_above(double floor) {
    const Shading shading = colour_shading({{floor, {1, 1, 1}, 0}, {9, {1, 1, 1}, 1}}, 1);
    RayCast cast{view(),    bricks_.data(),           lattice().bounds,
                 lattice(), {0, lattice().rows.rays}, &shading};
    cast.known_boxes = &known_;
    return cpu::visible_boxes_of(pool_, cast);
  }

  /// Returns the position of every sample that exceeds the floor.
  [[nodiscard]] std::vector<Voxel> samples_above(float floor) const {
    const Lattice rays = lattice();
    const Range planes = rays.planes_of(rays.bounds.along(z_axis));
    std::vector<Voxel> found;
    for (Index plane = planes.begin; plane < planes.end; ++plane) {
      const Range rows = rays.rows.rays_within(rays.bounds.along(y_axis), plane);
      const Range columns = rays.columns.rays_within(rays.bounds.along(x_axis), plane);
      for (Index ray = 0; ray < rows.size() * columns.size(); ++ray) {
        const Voxel place{rays.columns.position(columns.begin + ray % columns.size(), plane),
                          rays.rows.position(rows.begin + ray / columns.size(), plane),
                          rays.depth_position(plane)};
        const auto around = [&](int axis) {
          return neighbours_at(place[axis], rays.bounds.along(axis));
        };
        if (trilinear(view(), around(x_axis), around(y_axis), around(z_axis)) > floor)
          found.push_back(place);
      }
    }
    return found;
  }

 private:
  Box box_{{}, {100, 81, 36}};
  std::vector<float> voxels_ = std::vector<float>(box_.volume() + 64);
  std::vector<ValueRange> bricks_ = std::vector<ValueRange>(BrickGrid{box_}.bricks().volume());
  std::vector<BrickBoxes> known_;
  ThreadPool pool_{2};
};

TEST_F(VisibleBoxesOfNoise, AreNotUsedIfMuchOfItShows) { EXPECT_FALSE(boxes_above(1.5)); }

TEST_F(VisibleBoxesOfNoise, HoldEachVisibleSampleOnceAsTheFloorMoves) {
  for (const float floor : {3.25F, 3.0F, 3.125F}) {
    const cpu::VisibleBoxes boxes = boxes_above(floor).value_or(cpu::VisibleBoxes{});
    ASSERT_FALSE(boxes.empty()) << floor;
    const std::vector<Voxel> samples = samples_above(floor);
    EXPECT_GT(samples.size(), 10);
    for (const Voxel place : samples) {
      const auto holds_it = [&](const cpu::VisibleBox& box) {
        return box.positions.contains(place);
      };
      EXPECT_EQ(std::ranges::count_if(boxes[owner_of(place.z) / BrickGrid::side], holds_it), 1);
    }
  }
}

}  // namespace
}  // namespace teravox
