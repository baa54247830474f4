// The kernels behind errors and peaks, against sums over every voxel or pair of voxels.

#include <cmath>

#include "kernels/api/deviations.hpp"
#include "kernels/api/peaks.hpp"
#include "kernels/api/rendering.hpp"
#include "kernels/api/voxels.hpp"
#include "kernels/conformance/fixture.hpp"

namespace teravox::conformance {
namespace {

std::vector<double> uneven_list(Index count, Index seed) {
  std::vector<double> list;
  while (std::ssize(list) < count) list.push_back(3 + noise_at(seed + std::ssize(list)) / 2);
  return list;
}

/// Calls `check(view, chunk, choice, counts)` for each way of choosing voxels.
template <class CheckChoice>
void for_each_choice(Device& device, const reference::Cube& cube, CheckChoice check) {
  const Uploaded uploaded(device, cube, cube.box);
  const DeviceBuffer<ValueRange> bricks = brick_ranges(device, uploaded.view());
  const Box chunk = cube.box.grown(-1);
  const MiniMap map = uneven_map(chunk, {7, 3, 9});
  const DeviceMiniMap held(device, map, cube.box, bricks.data());
  std::vector<double> significances(static_cast<std::size_t>(chunk.volume()));
  for (Index offset = 0; offset < chunk.volume(); ++offset) {
    const Voxel voxel = chunk.voxel_at(offset);
    significances[offset] = reference::significance(map, to_point(voxel), cube.at(voxel));
  }
  const float threshold = threshold_in_a_gap(significances, 0.6);
  using Counts = std::function<bool(Voxel)>;
  check(uploaded.view(), chunk, VoxelChoice{.grid = {cube.box}},
        Counts([&](Voxel voxel) { return !is_blank(cube.at(voxel)); }));
  check(uploaded.view(), chunk, VoxelChoice{1, {}, {cube.box}, bricks.data()},
        Counts([&](Voxel voxel) { return cube.at(voxel) > 1; }));
  check(uploaded.view(), chunk,
        VoxelChoice{0, SigmaClip{held.view(), threshold}, {cube.box}, held.bricks()},
        Counts([&](Voxel voxel) { return significances[chunk.offset_of(voxel)] >= threshold; }));
}

void check_peak_channels(Device& device, Voxel shape) {
  // Rounding makes ties, which the first channel must win.
  reference::Cube cube = speckled_cube(shape);
  for (float& value : cube.voxels) value = std::round(2 * value) / 2;
  for_each_choice(
      device, cube,
      [&](const VoxelView& view, const Box& chunk, const VoxelChoice& choice, const auto& counts) {
        const SkyPeaks got = kernel::find_peaks(device, view, chunk, choice);
        for (Index pixel = 0; pixel < chunk.strides().z; ++pixel) {
          SpectrumPeak peak{-infinity, chunk.begin.z};
          for (Voxel voxel = chunk.voxel_at(pixel); voxel.z < chunk.end.z; ++voxel.z) {
            if (counts(voxel) && cube.at(voxel) > peak.value) peak = {cube.at(voxel), voxel.z};
          }
          expect(got.peaks.at(pixel).value == peak.value, "value of a peak");
          expect(got.peaks.at(pixel).channel == peak.channel, "channel of a peak");
        }
      });
}

void check_marked_deviations(Device& device, Voxel shape) {
  const reference::Cube cube = speckled_cube(shape);
  const reference::Cube variances =
      make_cube(cube.box, [](Voxel /*voxel*/, float noise) { return 1.5F - noise; });
  const Uploaded variance(device, variances, cube.box);
  for_each_choice(
      device, cube,
      [&](const VoxelView& view, const Box& chunk, const VoxelChoice& choice, const auto& counts) {
        const std::vector<double> sigmas = uneven_list(chunk.shape().z, 5);
        std::vector<Range> spans;
        for (Index y = 0; y < chunk.shape().y; ++y)
          spans.push_back({chunk.begin.x + y % 3, chunk.end.x - y % 2});
        const DeviceVoxels marked(device, cube.box);
        kernel::mark_deviations(device, {view, chunk, choice, {}, sigmas, {}}, marked.target());
        const RawVector<float> plain = kernel::read_box(device, marked.view(), chunk);
        kernel::mark_deviations(device, {view, chunk, choice, spans, sigmas, variance.view()},
                                marked.target());
        const RawVector<float> varied = kernel::read_box(device, marked.view(), chunk);
        for (Index offset = 0; offset < chunk.volume(); ++offset) {
          const Voxel voxel = chunk.voxel_at(offset);
          const Voxel place = voxel - chunk.begin;
          expect_near(plain[offset], counts(voxel) ? sigmas[place.z] : 0, 1e-6,
                      "a channel's sigma");
          const bool is_inside = counts(voxel) && spans[place.y].contains(voxel.x);
          expect_same(varied[offset], is_inside ? std::sqrt(double{variances.at(voxel)}) : 0, 1e-6,
                      "a voxel's own sigma");
        }
      });
}

/// Returns deviations of which a third are 0, and all in some channels and rows.
reference::Cube patchy_deviations(const Box& box) {
  return make_cube(box, [](Voxel voxel, float noise) {
    return noise < -0.4F || voxel.z % 5 == 3 || voxel.y % 7 == 2 ? 0 : 1 + noise;
  });
}

void check_column_variances(Device& device, Voxel shape) {
  const reference::Cube cube = patchy_deviations({{3, 1, 2}, Voxel{3, 1, 2} + shape});
  const Uploaded uploaded(device, cube, cube.box);
  const std::vector<double> weights = uneven_list(shape.z, 1);
  const std::vector<double> places = uneven_list(shape.z, 99);
  const std::vector correlation{0.6, 0.0, -0.1};
  const RawVector<double> totals =
      kernel::column_variances(device, uploaded.view(), {1, weights, places, correlation});
  const RawVector<double> forms =
      kernel::column_variances(device, uploaded.view(), {3, weights, places, correlation});
  using Form = ColumnVariance;
  for (Index pixel = 0; pixel < cube.box.strides().z; ++pixel) {
    const double* const form = &forms.at(pixel * Form::figures);
    const auto variance_for = [&](Point c) {
      const auto term = [&](Index z) {
        const double t = places[z] - form[Form::pivot];
        return weights[z] * (c.x + c.y * t + c.z * t * t) *
               cube.at(cube.box.voxel_at(pixel) + Voxel{0, 0, z});
      };
      double variance = 0;
      for (Index z = 0; z < shape.z; ++z) {
        for (Index other = greater<Index>(0, z - 3); other < lesser(shape.z, z + 4); ++other)
          variance +=
              term(z) * term(other) * (z == other ? 1 : correlation[std::abs(z - other) - 1]);
      }
      return variance;
    };
    expect_near(totals.at(pixel), variance_for({1, 0, 0}), 1e-9, "the variance of a sum");
    const Point c{0.7, -1.3, 2.1};
    expect_near(c.x * (c.x * form[Form::c0c0] + c.y * form[Form::c0c1] + c.z * form[Form::c0c2]) +
                    c.y * (c.y * form[Form::c1c1] + c.z * form[Form::c1c2]) +
                    c.z * c.z * form[Form::c2c2],
                variance_for(c), 1e-8, "the variance of a weighted sum");
  }
}

void check_pixel_pairs(Device& device, Voxel shape) {
  constexpr Index lags = 2;
  const Voxel reach{3, 2, 0};
  const Box chunk{{5, 4, 1}, Voxel{5, 4, 1} + shape};
  const reference::Cube cube = patchy_deviations(
      {chunk.begin - reach, chunk.end + reach + Voxel{CorrelationTaps::stretch, 0, lags}});
  const reference::Cube weights =
      make_cube(chunk.with(z_axis, {0, 1}), [](Voxel /*voxel*/, float noise) { return 2 + noise; });
  const SkyCorrelation beam{0.9, 0.4, 1.7};
  const std::vector<PairSum> got = kernel::sum_pixel_pairs(
      device, Uploaded(device, cube, cube.box).view(), chunk, CorrelationTaps::of(beam, reach),
      lags, Uploaded(device, weights, weights.box).view());
  std::vector<PairSum> wanted(got.size());
  const Box steps{Voxel{} - reach, reach + Voxel{1, 1, 1}};
  for (Index offset = 0; offset < chunk.volume(); ++offset) {
    const Voxel voxel = chunk.voxel_at(offset);
    double near = 0;
    for (Index index = 0; index < steps.volume(); ++index) {
      const Voxel step = steps.voxel_at(index);
      near += beam.at(step.x, step.y) * cube.at(voxel + step);
    }
    for (Index lag = 0; lag <= lags; ++lag) {
      const double product = near * cube.at(voxel + Voxel{0, 0, lag});
      wanted.at((voxel.z - chunk.begin.z) * (lags + 1) + lag)
          .merge({product, product * std::pow(weights.at({voxel.x, voxel.y, 0}), 2)});
    }
  }
  for (std::size_t index = 0; index < got.size(); ++index) {
    expect_near(got[index].plain, wanted[index].plain, 1e-6 * wanted[index].plain,
                "a sum of pairs");
    expect_near(got[index].weighted, wanted[index].weighted, 1e-6 * wanted[index].weighted,
                "a weighted sum of pairs");
  }
}

void add_deviation_checks(std::vector<Check>& checks) {
  add_at_two_sizes(checks, "peaks", check_peak_channels, {71, 19, 37});
  add_at_two_sizes(checks, "deviations", check_marked_deviations, {71, 19, 21});
  add_at_two_sizes(checks, "column_variances", check_column_variances, {37, 11, 23});
  add_at_two_sizes(checks, "pixel_pairs", check_pixel_pairs, {37, 19, 7});
}

const CheckRegistration deviation_checks(add_deviation_checks);

}  // namespace
}  // namespace teravox::conformance
