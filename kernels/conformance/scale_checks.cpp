// Scaling channels, against the plain product.

#include <cmath>

#include "kernels/api/scale.hpp"
#include "kernels/api/voxels.hpp"
#include "kernels/conformance/fixture.hpp"

namespace teravox::conformance {
namespace {

void check_channel_factors(Device& device, Voxel shape) {
  const reference::Cube cube = speckled_cube(shape);
  const Box chunk{cube.box.begin + Voxel{1, 1, 1}, cube.box.end};
  // The first channel's factor is unknown, and the second's products overflow.
  std::vector<double> factors{std::nan(""), 1e300};
  while (std::ssize(factors) < chunk.shape().z)
    factors.push_back(1e3 * noise_at(std::ssize(factors)));
  const DeviceVoxels result(device, chunk);
  const Box pixels = chunk.with(z_axis, {0, 1});
  std::vector<float> weights;
  while (std::ssize(weights) < pixels.volume()) weights.push_back(noise_at(std::ssize(weights)));
  const DeviceBuffer<float> plane(device, weights);
  for (const bool is_weighted : {false, true}) {
    kernel::scale_channels(device, Uploaded(device, cube, cube.box).view(), chunk, factors,
                           {is_weighted ? plane.data() : nullptr, pixels}, result.target());
    const RawVector<float> got = kernel::read_box(device, result.view(), chunk);
    for (Index offset = 0; offset < chunk.volume(); ++offset) {
      const Voxel voxel = chunk.voxel_at(offset);
      const double product = cube.at(voxel) * factors[voxel.z - chunk.begin.z] *
                             (is_weighted ? weights[offset % pixels.volume()] : 1);
      expect_same(got[offset], std::abs(product) < 1e39 ? static_cast<float>(product) : blank, 0,
                  "a scaled voxel");
    }
  }
}

void add_scale_checks(std::vector<Check>& checks) {
  add_at_two_sizes(checks, "scale", check_channel_factors, {131, 37, 19});
}

const CheckRegistration scale_checks(add_scale_checks);

}  // namespace
}  // namespace teravox::conformance
