// Smoothing, against the plain sum over a three-dimensional window.

#include "kernels/api/smooth.hpp"
#include "kernels/api/voxels.hpp"
#include "kernels/conformance/fixture.hpp"

namespace teravox::conformance {
namespace {

using Zeros = Smoothing::Zeros;

double smoothed(const reference::Cube& cube, const Smoothing& smoothing, Voxel voxel) {
  if (is_blank(cube.at(voxel))) return blank;
  const auto weight_at = [&](Voxel other) {
    const Voxel tap = other - voxel + smoothing.reach();
    return double{smoothing.x_weights.at(tap.x)} * smoothing.y_weights.at(tap.y) *
           (smoothing.z_weights.empty() ? 1 / static_cast<double>(2 * smoothing.z_reach + 1)
                                        : smoothing.z_weights.at(tap.z));
  };
  const auto value_at = [&](Voxel other) {
    return double{smoothing.input_gains.at(other.z - smoothing.first_channel)} * cube.at(other);
  };
  const Box window =
      smoothing.zeros == Zeros::beyond_bounds
          ? Box{voxel - smoothing.reach(), voxel + smoothing.reach() + Voxel{1, 1, 1}}
          : smoothing.support(box_of_voxel(voxel));
  double sum = 0;
  double weights = 0;
  for (Index offset = 0; offset < window.volume(); ++offset) {
    const Voxel other = window.voxel_at(offset);
    const bool is_inside = smoothing.bounds.contains(other);
    if (is_inside && is_blank(cube.at(other))) continue;
    sum += is_inside ? weight_at(other) * value_at(other) : 0;
    weights += weight_at(other);
  }
  if (smoothing.zeros != Zeros::all) sum = weights == 0 ? value_at(voxel) : sum / weights;
  return smoothing.output_gains.at(voxel.z - smoothing.first_channel) * sum;
}

void check_smoothing(Device& device, Voxel shape, Point widths, Zeros zeros,
                     const std::vector<float>& z_weights) {
  const reference::Cube cube = speckled_cube(shape);
  const Box bounds = cube.box.with(x_axis, {cube.box.begin.x + 1, cube.box.end.x - 1});
  Smoothing smoothing{bounds,
                      gaussian_weights(widths.x, shape.x),
                      gaussian_weights(widths.y, shape.y),
                      static_cast<Index>(widths.z) / 2,
                      bounds.begin.z,
                      {},
                      {},
                      zeros,
                      z_weights};
  for (Index z = 0; z < shape.z; ++z) {
    smoothing.input_gains.push_back(1 + noise_at(z) / 10);
    smoothing.output_gains.push_back(1 - noise_at(2 * z) / 10);
  }
  const DeviceVoxels result(device, bounds);
  for (const Box& piece :
       cut_into_pieces(bounds, bounds.volume() / 2 + 1, {z_axis, x_axis, y_axis})) {
    const Uploaded uploaded(device, cube,
                            smoothing.support(piece).with(x_axis, cube.box.along(x_axis)));
    kernel::smooth(device, uploaded.view(), piece, smoothing.for_box(piece), result.target(),
                   false);
  }
  const RawVector<float> got = kernel::read_box(device, result.view(), bounds);
  for (Index offset = 0; offset < bounds.volume(); ++offset)
    expect_same(got[offset], smoothed(cube, smoothing, bounds.voxel_at(offset)), 1e-6,
                "a smoothed voxel");
}

void add_smoothing_checks(std::vector<Check>& checks) {
  const auto add = [&](const std::string& name, Voxel shape, Point widths,
                       const std::vector<float>& z_weights = {}) {
    checks.push_back({"smooth_" + name,
                      [=](Device& device) {
                        for (const Zeros zeros : {Zeros::none, Zeros::beyond_bounds, Zeros::all})
                          check_smoothing(device, shape, widths, zeros, z_weights);
                      },
                      name == "tiny"});
  };
  add("tiny", {7, 4, 3}, {1, 1, 3}, {0.25F, 0.5F, 0.25F});
  add("all_axes", {37, 15, 9}, {3, 2, 5});
  add("sky", {21, 190, 2}, {1.5, 1, 1});
  add("spectra", {9, 4, 70}, {0, 0, 15});
  add("long_rows", {2200, 3, 2}, {2, 0, 3});
  add("wider_than_the_cube", {9, 7, 5}, {40, 40, 99});
  add("lopsided_weights", {21, 9, 8}, {2, 1.5, 5}, {-0.1F, 0.3F, 1, 0, 0.2F});
  // Beside a blank or an end, these add up to 0.
  add("cancelling_weights", {37, 4, 9}, {0, 0, 3}, {-0.5F, 0.5F, 0.25F});
}

const CheckRegistration smoothing_checks(add_smoothing_checks);

}  // namespace
}  // namespace teravox::conformance
