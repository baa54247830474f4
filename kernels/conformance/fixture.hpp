// Seeded cubes on a device, and comparisons that throw.
#pragma once

#include "kernels/api/noise.hpp"
#include "kernels/conformance/conformance.hpp"
#include "kernels/conformance/reference.hpp"

namespace teravox::conformance {

/// Define one at namespace scope in each file of checks.
struct CheckRegistration {
  using Adder = void (*)(std::vector<Check>& checks);
  explicit CheckRegistration(Adder add);
};

using Recipe = std::function<float(Voxel voxel, float noise)>;

reference::Cube make_cube(const Box& box, const Recipe& recipe);

/// Returns noise with scattered blanks, in a box away from the origin. If the box is more than 40
/// voxels wide, its first bricks are faint.
reference::Cube speckled_cube(Voxel shape);

/// Returns a mini-map whose noise cells differ widely.
MiniMap uneven_map(const Box& box, Point cell_size);

/// Returns a threshold just above `least`, so far from every value that rounding cannot matter.
float threshold_in_a_gap(std::vector<double> values, double least);

/// Adds a check on a cube of this shape, and a quick one on a tiny cube.
void add_at_two_sizes(std::vector<Check>& checks, const std::string& name,
                      void (*check)(Device&, Voxel shape), Voxel shape);

/// Holds a part of a cube, which it copies to the device in several chunks.
class Uploaded : public DeviceVoxels {
 public:
  Uploaded(Device& device, const reference::Cube& cube, const Box& stored,
           const AxisOrder& order = memory_order);
};

void expect(bool holds, const char* what);
/// Throws unless the values are near. Equal infinities are near, and NaN is near nothing.
void expect_near(double got, double wanted, double tolerance, const char* what);
/// This is like expect_near(), except that two blanks agree.
void expect_same(double got, double wanted, double tolerance, const char* what);

}  // namespace teravox::conformance
