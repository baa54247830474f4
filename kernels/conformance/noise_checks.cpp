// The cells of a mini-map, and sums along z of the voxels that stand out.

#include <algorithm>
#include <cmath>

#include "kernels/api/collapse.hpp"
#include "kernels/api/rendering.hpp"
#include "kernels/conformance/fixture.hpp"

namespace teravox::conformance {
namespace {

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

void compare_cell(const CellNoise& got, const std::vector<float>& values, Estimator estimator) {
  expect(got.count == std::ssize(values) && got.zeros == std::ranges::count(values, 0.0F),
         "counts of a cell");
  if (values.empty())
    return expect(is_blank(got.sigma) && is_blank(got.center), "noise of a blank cell");
  const Summary summary = reference::summarize(values);
  expect(got.max == summary.max, "maximum of a cell");
  if (estimator == Estimator::standard_deviation) {
    expect_near(got.center, summary.mean, 2e-7 * std::abs(summary.mean) + 1e-12, "a cell's mean");
    return expect_near(got.sigma, summary.standard_deviation(), 2e-7 * got.sigma,
                       "a cell's spread");
  }
  std::vector<double> wide(values.begin(), values.end());
  const double median = median_of(wide);
  for (double& value : wide) value = std::abs(value - median);
  expect(got.center == static_cast<float>(median), "median of a cell");
  expect_near(got.sigma, 1.4826 * median_of(wide), 3e-7 * got.sigma, "a cell's MAD");
}

void check_cells(Device& device, Voxel shape, Point cell_size, const Recipe& recipe) {
  const Voxel corner{3, 100, 7};
  const reference::Cube cube = make_cube({corner, corner + shape}, recipe);
  const Uploaded uploaded(device, cube, cube.box);
  const NoiseCellGrid grid =
      NoiseCellGrid::of(cube.box.with(x_axis, {corner.x + 1, cube.box.end.x}), cell_size);
  const Box cells = grid.cells().with(z_axis, {grid.counts.z > 1 ? 1 : 0, grid.counts.z});
  for (const Estimator estimator : {Estimator::mad, Estimator::standard_deviation}) {
    const RawVector<CellNoise> got =
        kernel::measure_noise_cells(device, uploaded.view(), grid, cells, estimator);
    for (Index index = 0; index < cells.volume(); ++index)
      compare_cell(got.at(index), cube.values(grid.voxels_of_cell(cells.voxel_at(index))),
                   estimator);
  }
}

void compare_sums(const SkySums& got, const reference::Cube& cube, const Collapse& request,
                  const std::function<bool(Voxel)>& counts) {
  const Box& chunk = request.chunk;
  Index counted = 0;
  for (Index pixel = 0; pixel < chunk.strides().z; ++pixel) {
    float peak = -infinity;
    std::vector<double> sums(static_cast<std::size_t>(request.terms));
    for (Voxel voxel = chunk.voxel_at(pixel); voxel.z < chunk.end.z; ++voxel.z) {
      if (!counts(voxel)) continue;
      ++counted;
      peak = std::max(peak, cube.at(voxel));
      for (int term = 0; term < request.terms; ++term)
        sums[term] +=
            cube.at(voxel) * request.weights[(voxel.z - chunk.begin.z) * request.terms + term];
    }
    expect(got.peaks.at(pixel) == peak, "peak of a spectrum");
    for (int term = 0; term < request.terms; ++term)
      expect_near(got.sum(term, pixel), sums[term], 1e-11, "a weighted sum");
  }
  expect(counted > 0, "choice, which leaves no voxel");
}

void check_collapse(Device& device, Voxel shape) {
  const reference::Cube cube = speckled_cube(shape);
  const Uploaded uploaded(device, cube, cube.box);
  const DeviceBuffer<ValueRange> bricks = brick_ranges(device, uploaded.view());
  const Box chunk = cube.box.grown(-1);
  const MiniMap map = uneven_map(chunk, {5, 3, 11});
  const DeviceMiniMap held(device, map, cube.box, bricks.data());
  const auto significance = [&](Voxel voxel) {
    return reference::significance(map, to_point(voxel), cube.at(voxel));
  };
  std::vector<double> all;
  all.reserve(static_cast<std::size_t>(chunk.volume()));
  for (Index offset = 0; offset < chunk.volume(); ++offset)
    all.push_back(significance(chunk.voxel_at(offset)));
  const float threshold = threshold_in_a_gap(all, 0.8);

  for (int terms = 0; terms <= SkySums::most_terms; ++terms) {
    std::vector<double> weights;
    for (Index index = 0; index < terms * chunk.shape().z; ++index)
      weights.push_back(noise_at(index) / 3.0);
    Collapse request{uploaded.view(), chunk, {.grid = {cube.box}}, terms, weights};
    compare_sums(kernel::collapse(device, request), cube, request,
                 [&](Voxel voxel) { return !is_blank(cube.at(voxel)); });
    request.choice = {0.5F, {}, {cube.box}, bricks.data()};
    compare_sums(kernel::collapse(device, request), cube, request,
                 [&](Voxel voxel) { return cube.at(voxel) > 0.5F; });
    request.choice = {0, SigmaClip{held.view(), threshold}, {cube.box}, held.bricks()};
    compare_sums(kernel::collapse(device, request), cube, request,
                 [&](Voxel voxel) { return significance(voxel) >= threshold; });
  }
}

void add_noise_checks(std::vector<Check>& checks) {
  const std::vector<std::pair<std::string, Recipe>> recipes{
      {"noise",
       [](Voxel voxel, float noise) { return voxel.x < 16 || noise > 1.9 ? blank : noise; }},
      {"ties", [](Voxel /*voxel*/, float noise) { return std::round(2 * noise); }},
      {"padding", [](Voxel voxel, float noise) { return voxel.y % 9 < 5 ? 0 : noise; }},
      {"offset", [](Voxel /*voxel*/, float noise) { return 1e5F + noise; }},
      {"ramp",
       [](Voxel voxel, float /*noise*/) {
         return static_cast<float>(voxel.z * 900 - voxel.y * 30 + voxel.x);
       }},
  };
  for (const auto& named : recipes) {
    checks.push_back({"cells_" + named.first, [recipe = named.second](Device& device) {
                        check_cells(device, {41, 25, 29}, {11, 12, 9}, recipe);
                        check_cells(device, {37, 30, 20}, {40, 40, 40}, recipe);
                        check_cells(device, {19, 3, 4}, {3, 3, 2}, recipe);
                      }});
  }
  checks.push_back({"cells_tiny",
                    [](Device& device) {
                      check_cells(device, {9, 7, 5}, {4, 7, 5},
                                  [](Voxel /*voxel*/, float noise) { return noise; });
                    },
                    true});
  add_at_two_sizes(checks, "collapse", check_collapse, {70, 37, 41});
}

const CheckRegistration noise_checks(add_noise_checks);

}  // namespace
}  // namespace teravox::conformance
