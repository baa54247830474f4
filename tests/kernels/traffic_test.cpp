// The habits that decide a CUDA kernel's speed, counted under the emulator.

#include "tests/emulator/traffic.hpp"

#include <gtest/gtest.h>

#include "common/rendering/frame_plan.hpp"
#include "kernels/api/rendering.hpp"
#include "kernels/api/statistics.hpp"
#include "kernels/conformance/fixture.hpp"
#include "kernels/cuda/cuda_device.hpp"

namespace teravox {

namespace {

using emulator::Traffic;
using emulator::traffic_of;

class CudaTraffic : public testing::Test {
 protected:
  /// A stream runs when it is waited for, and the bricks' traffic must not count in a test's.
  void SetUp() override { kernel::summarize(*device, view, box); }

  [[nodiscard]] Traffic frame(double azimuth) const {
    const Lattice lattice = plan_frame({azimuth, 20, middle_of(box), 400, 400, 1}, box).lattice;
    const Shading fog =
        colour_shading({{-9, {0, 0, 1}, 0}, {9, {1, 1, 1}, 0.01}}, lattice.step_length);
    return traffic_of([&] {
      kernel::cast_rays(*device,
                        {view, bricks.data(), box, lattice, {0, lattice.rows.rays}, &fog})();
    });
  }

  Box box{{}, {259, 96, 96}};
  std::unique_ptr<Device> device = make_cuda_device(0);
  conformance::Uploaded uploaded{
      *device, conformance::make_cube(box, [](Voxel /*voxel*/, float noise) { return noise; }),
      box};
  VoxelView view = uploaded.view();
  DeviceBuffer<ValueRange> bricks = brick_ranges(*device, view);
};

TEST_F(CudaTraffic, StreamingKernelsUseWideLoadsAndWholeSectors) {
  const Binning binning = make_binning(bin_edges(-4, 4, 1024));
  for (const Traffic& traffic :
       {traffic_of([&] { kernel::summarize(*device, view, box); }),
        traffic_of([&] { kernel::histogram(*device, view, box, binning); }),
        traffic_of([&] { kernel::bracket(*device, view, box, {}, {0, 0}, {}); }),
        traffic_of([&] { kernel::torben(*device, view, box, {}); })}) {
    EXPECT_GT(traffic.loaded_bytes / traffic.loads, 0.95 * 32 * 16);
    EXPECT_LT(32 * traffic.sectors, 1.02 * 4 * static_cast<double>(box.volume()));
  }
}

TEST_F(CudaTraffic, ANoisePeakDoesNotSerialiseTheHistogram) {
  // From all the noise in one bin, to a bin for each 1/256 of sigma.
  for (const auto& [highest, bins, most_turns] : {std::tuple(1e5, 1024, 1.1),
                                                  {1e3, 1024, 1.1},
                                                  {100, 1024, 1.1},
                                                  {0, 1024, 4.0},
                                                  {0, 100, 1.1},
                                                  {1e4, 65536, 1.1},
                                                  {0, 4096, 4.0}}) {
    const Binning binning = make_binning(bin_edges(-8, 8 + highest, bins));
    const Traffic traffic = traffic_of([&] { kernel::histogram(*device, view, box, binning); });
    EXPECT_LT(traffic.atomic_turns / traffic.atomics, most_turns) << highest << ' ' << bins;
  }
}

TEST_F(CudaTraffic, ABlockOfRaysFetchesLittleBeyondItsOwnVoxels) {
  const auto fetches_of_each_voxel = [&](double azimuth) {
    return 32 * frame(azimuth).block_sectors / (4 * static_cast<double>(box.volume()));
  };
  EXPECT_LT(fetches_of_each_voxel(0), 1.3);
  EXPECT_LT(fetches_of_each_voxel(30), 1.3);
  EXPECT_LT(fetches_of_each_voxel(90), 1.8);
  EXPECT_LT(fetches_of_each_voxel(50), 2.2);
}

}  // namespace

}  // namespace teravox
