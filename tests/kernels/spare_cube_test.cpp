// The memory that a CPU keeps from one cube for the next.

#include "kernels/cpu/spare_cube.hpp"

#include <gtest/gtest.h>

namespace teravox {
namespace {

constexpr std::size_t cube_bytes = std::size_t{8} << 20U;

TEST(SpareCube, ServesOnlyACubeOfAboutItsSize) {
  const auto spare = std::make_shared<SpareCube>(std::chrono::hours(1));
  spare->take(cube_bytes);
  spare->take(cube_bytes - 4096);
  EXPECT_EQ(spare->spare_bytes(), cube_bytes);
  for (const std::size_t bytes : {cube_bytes + 1, cube_bytes / 2}) {
    DeviceMemory other = spare->take(bytes);
    EXPECT_EQ(spare->spare_bytes(), 0);
    other.reset();
    EXPECT_EQ(spare->spare_bytes(), bytes);
  }
}

TEST(SpareCube, IsUnmappedIfNoCubeComes) {
  const auto spare = std::make_shared<SpareCube>(std::chrono::milliseconds(1));
  spare->take(cube_bytes);
  for (int turn = 0; turn < 30000 && spare->spare_bytes() > 0; ++turn)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  EXPECT_EQ(spare->spare_bytes(), 0);
}

}  // namespace
}  // namespace teravox
