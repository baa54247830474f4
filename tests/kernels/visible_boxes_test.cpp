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

  std::optional<cpu::VisibleBoxes> boxes_above(double floor) {
    const Lattice lattice = plan_frame({25, 15, middle_of(box_), 200, 200, 1, 1}, box_, 1).lattice;
    const Shading shading = colour_shading({{floor, {1, 1, 1}, 0}, {9, {1, 1, 1}, 1}}, 1);
    RayCast cast{view(), bricks_.data(), box_, lattice, {0, lattice.rows.rays}, &shading};
    cast.known_boxes = &known_;
    return cpu::visible_boxes_of(pool_, cast);
  }

  /// Checks places just within a voxel of each bright one, and returns how many it checked.
  [[nodiscard]] int expect_each_in_one_box(const cpu::VisibleBoxes& layers, float floor) const {
    int places = 0;
    for (Index offset = 0; offset < box_.volume(); ++offset) {
      if (voxels_[offset] <= floor) continue;
      const Box around = box_of_voxel({}).grown(1);
      for (Index step = 0; step < around.volume(); ++step) {
        const Voxel place =
            one_voxel * box_.voxel_at(offset) + (one_voxel - 1) * around.voxel_at(step);
        if (!box_.contains(owner_of(place))) continue;
        const auto holds_it = [&](const cpu::VisibleBox& box) {
          return box.positions.contains(place);
        };
        EXPECT_EQ(std::ranges::count_if(layers[owner_of(place).z / BrickGrid::side], holds_it), 1);
        ++places;
      }
    }
    return places;
  }

 private:
  Box box_{{}, {70, 49, 48}};
  std::vector<float> voxels_ = std::vector<float>(box_.volume() + 64);
  std::vector<ValueRange> bricks_ = std::vector<ValueRange>(BrickGrid{box_}.bricks().volume());
  std::vector<BrickBoxes> known_;
  ThreadPool pool_{2};
};

TEST_F(VisibleBoxesOfNoise, AreNotUsedIfMuchOfItShows) { EXPECT_FALSE(boxes_above(1.5)); }

TEST_F(VisibleBoxesOfNoise, HoldEveryPlaceThatABrightVoxelReachesAsTheFloorMoves) {
  for (const float floor : {3.75F, 3.0F, 3.5F}) {
    const cpu::VisibleBoxes boxes = boxes_above(floor).value_or(cpu::VisibleBoxes{});
    ASSERT_FALSE(boxes.empty()) << floor;
    EXPECT_GT(expect_each_in_one_box(boxes, floor), 100);
  }
}

}  // namespace
}  // namespace teravox
