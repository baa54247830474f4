// Seeded cubes on a device, and comparisons that throw.
#pragma once

#include "kernels/conformance/conformance.hpp"
#include "kernels/conformance/reference.hpp"

namespace teravox::conformance {

void add_statistics_checks(std::vector<Check>& checks);
void add_rendering_checks(std::vector<Check>& checks);

/// Roughly Gaussian, with mean 0 and spread 1.
float noise_at(Index seed);

using Recipe = std::function<float(Voxel voxel, float noise)>;

reference::Cube make_cube(const Box& box, const Recipe& recipe);

/// A part of a cube, copied to a device in several chunks.
class Uploaded {
 public:
  Uploaded(Device& device, const reference::Cube& cube, const Box& stored,
           const AxisOrder& order = memory_order);

  [[nodiscard]] VoxelView view() const { return {data_of<float>(memory_), stored_}; }

 private:
  DeviceMemory memory_;
  Box stored_;
};

void expect(bool holds, const char* what);
/// Equal infinities are near, and NaN is near nothing.
void expect_near(double got, double wanted, double tolerance, const char* what);

}  // namespace teravox::conformance
