// Bundles of rays, against the same rays cast one by one.

#include <algorithm>
#include <cmath>

#include "common/rendering/frame_plan.hpp"
#include "kernels/api/rendering.hpp"
#include "kernels/conformance/fixture.hpp"

namespace teravox::conformance {
namespace {

/// One channel of a bundle's rays, row after row.
std::vector<float> rays_in(const SubFrame& rays, ScreenCellSize size, PartialImage::Place bundle,
                           int channel) {
  std::vector<float> values;
  for (Index row = 0; row < size.rows; ++row) {
    for (Index column = 0; column < size.columns; ++column)
      values.push_back(
          rays.at(bundle.row * size.rows + row, bundle.column * size.columns + column, channel));
  }
  return values;
}

void compare_colour(const PartialImage& image, const SubFrame& rays, ScreenCellSize size,
                    PartialImage::Place bundle) {
  std::vector<float> all;
  double spread = 0;
  for (int channel = 0; channel < channel_count(RenderMode::colour); ++channel) {
    const std::vector<float> values = rays_in(rays, size, bundle, channel);
    const Summary summary = reference::summarize(values);
    expect_near(image.bundles.at(bundle.row, bundle.column, channel), summary.mean, 1e-6,
                "a bundle's mean");
    spread = std::max(spread, summary.standard_deviation());
    all.insert(all.end(), values.begin(), values.end());
  }
  const float* const kept = image.rays_at(bundle);
  if (std::abs(spread / most_smooth_spread - 1) > 0.01)
    expect((kept != nullptr) == (spread > most_smooth_spread), "choice of rough bundles");
  expect(kept == nullptr || std::equal(all.begin(), all.end(), kept), "rays of a rough bundle");
}

void check_bundles(Device& device, Voxel shape) {
  const reference::Cube cube = speckled_cube(shape);
  const Uploaded uploaded(device, cube, cube.box);
  const DeviceBuffer<ValueRange> bricks = brick_ranges(device, uploaded.view());
  const Lattice lattice =
      plan_frame({25, 20, middle_of(cube.box), 900, 900, 0.5}, cube.box).lattice;
  const Shading colours = colour_shading({{0.5, {0, 0, 1}, 0}, {3, {1, 0, 0}, 0.3}}, 1);
  for (const Shading& shading : {Shading{}, colours}) {
    // The first row lies within a bundle, as it may where the server cuts a frame into strips.
    RayCast cast{uploaded.view(), bricks.data(),          cube.box,
                 lattice,         {5, lattice.rows.rays}, &shading};
    const SubFrame rays = kernel::cast_rays(device, cast)().bundles;
    for (const ScreenCellSize size :
         {ScreenCellSize{2, 3}, ScreenCellSize{1, 2}, ScreenCellSize{21, 7}}) {
      cast.bundle = size;
      const PartialImage image = kernel::cast_rays(device, cast)();
      expect(std::ranges::is_sorted(image.rough), "order of the rough bundles");
      for (PartialImage::Place bundle{}; bundle.row * size.rows < lattice.rows.rays; ++bundle.row) {
        for (bundle.column = 0; bundle.column * size.columns < lattice.columns.rays;
             ++bundle.column) {
          if (shading.mode == RenderMode::colour) {
            compare_colour(image, rays, size, bundle);
          } else {
            expect_near(image.bundles.at(bundle.row, bundle.column, 0),
                        std::ranges::max(rays_in(rays, size, bundle, 0)), 0, "a bundle's maximum");
          }
        }
      }
      expect(image.rough.empty() == (shading.mode == RenderMode::maximum),
             "scene, which should have rough bundles");
    }
    cast.is_finished = true;
    expect(kernel::cast_rays(device, cast)().rough.empty(), "rough bundles of finished rays");
  }
}

void add_bundle_checks(std::vector<Check>& checks) {
  add_at_two_sizes(checks, "bundles", check_bundles, {560, 29, 7});
}

const CheckRegistration bundle_checks(add_bundle_checks);

}  // namespace
}  // namespace teravox::conformance
