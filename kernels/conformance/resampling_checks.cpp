// Convolution, averaging and reprojection, against plain sums over all the voxels that count.

#include <cmath>
#include <map>

#include "kernels/api/processing.hpp"
#include "kernels/api/voxels.hpp"
#include "kernels/conformance/fixture.hpp"

namespace teravox::conformance {
namespace {

struct PlainMean {
  double sum = 0;
  double weight = 0;

  void add(const reference::Cube& cube, const Box& bounds, Voxel voxel, double share,
           double gain = 1) {
    if (!bounds.contains(voxel) || is_blank(cube.at(voxel))) return;
    sum += share * gain * cube.at(voxel);
    weight += share;
  }
  [[nodiscard]] double mean() const { return weight > 0 ? sum / weight : blank; }
};

template <class Wanted>
void expect_voxels(Device& device, const DeviceVoxels& result, double tolerance, const char* what,
                   const Wanted& wanted) {
  const Box box = result.view().stored;
  const RawVector<float> got = kernel::read_box(device, result.view(), box);
  for (Index offset = 0; offset < box.volume(); ++offset)
    expect_same(got[offset], wanted(box.voxel_at(offset)), tolerance, what);
}

using Stencil = std::map<std::pair<Index, Index>, double>;

Stencil stencil_of(const PlaneFilter& filter) {
  Stencil whole{{{0, 0}, 1}};
  for (const PlaneFilter::Pass& pass : filter.passes) {
    Stencil next;
    for (const auto& [offset, weight] : whole) {
      for (const PlaneFilter::Tap& tap : pass.taps)
        next[{offset.first + tap.x, offset.second + tap.y}] += weight * tap.weight;
    }
    whole.swap(next);
  }
  return whole;
}

/// Channels come in pairs with the same blanks, so that kept weights are both used and refused.
void check_convolution(Device& device, Voxel shape, const std::vector<Covariance>& covariances,
                       bool pads_with_zeros) {
  const Box bounds{{2, 3, 4}, Voxel{2, 3, 4} + shape};
  const reference::Cube cube = make_cube(bounds.grown(1), [](Voxel at, float noise) {
    return scrambled(at.x + 4096 * (at.y + 4096 * (at.z / 2))) % 9 == 0 ? blank : noise;
  });
  std::vector<ChannelBlur> blurs;
  std::vector<Stencil> stencils;
  for (Index z = 0; z < shape.z; ++z) {
    blurs.push_back({covariances[z * std::ssize(covariances) / shape.z],
                     z == 5 ? blank : 1 + noise_at(z) / 10});
    stencils.push_back(stencil_of(PlaneFilter::gaussian(blurs.back().covariance)));
  }
  Convolution convolution = Convolution::of(bounds, blurs);
  convolution.pads_with_zeros = pads_with_zeros;
  const DeviceVoxels result(device, bounds);
  for (const Box& piece :
       cut_into_pieces(bounds, bounds.volume() / 2 + 1, {z_axis, x_axis, y_axis}))
    kernel::convolve(device, Uploaded(device, cube, convolution.support(piece)).view(), piece,
                     convolution, result.target(), false);
  expect_voxels(device, result, 3e-6, "a convolved voxel", [&](Voxel voxel) {
    PlainMean total;
    for (const auto& [offset, weight] : stencils[voxel.z - bounds.begin.z]) {
      const Voxel other = voxel + Voxel{offset.first, offset.second, 0};
      total.add(cube, bounds, other, weight);
      if (pads_with_zeros && !bounds.contains(other)) total.weight += weight;
    }
    return is_blank(cube.at(voxel)) ? blank : convolution.of_channel(voxel.z).gain * total.mean();
  });
}

/// The last bins are partial.
void check_averaging_with(Device& device, Voxel shape, bool spreads_blanks) {
  const reference::Cube cube = speckled_cube(shape);
  for (const Voxel bin : {Voxel{1, 1, 1}, Voxel{4, 2, 1}, Voxel{1, shape.y + 1, 1}}) {
    Averaging averaging{cube.box.begin, bin, {{}}, {}, cube.box.end, spreads_blanks};
    for (Index z = cube.box.begin.z; z < cube.box.end.z; z += 2) {
      const Range sources = overlap({z, z + (z % 4 < 2 ? 3 : 40)}, cube.box.along(z_axis));
      averaging.channels.push_back({sources, std::ssize(averaging.taps),
                                    bin == Voxel{1, 1, 1} && z % 3 > 0 ? z : Averaging::none});
      for (Index source = sources.begin; source < sources.end; ++source)
        averaging.taps.push_back({1 + noise_at(source) / 5, 1 - noise_at(z + source) / 5});
    }
    const Box box{
        {0, 0, 0},
        {ceil_div(shape.x, bin.x), ceil_div(shape.y, bin.y), std::ssize(averaging.channels)}};
    const DeviceVoxels result(device, box);
    for (const Box& piece : cut_into_pieces(box, box.volume() / 2 + 1, {z_axis, y_axis, x_axis}))
      kernel::average(device, Uploaded(device, cube, averaging.support(piece)).view(), piece,
                      averaging, result.target());
    expect_voxels(device, result, 2e-6, "an averaged voxel", [&](Voxel voxel) {
      const Averaging::Channel& channel = averaging.channels[voxel.z];
      const Box block = averaging.support(box_of_voxel(voxel)).with(z_axis, channel.sources);
      PlainMean total;
      for (Index offset = 0; offset < block.volume(); ++offset) {
        const Voxel old = block.voxel_at(offset);
        const Averaging::Tap tap = averaging.taps[channel.first_tap + old.z - block.begin.z];
        total.add(cube, cube.box, old, tap.weight, double{tap.scaled} / tap.weight);
        if ((spreads_blanks || old.z == channel.decisive) && is_blank(cube.at(old)))
          total.sum = blank;
      }
      return total.mean();
    });
  }
}

void check_averaging(Device& device, Voxel shape) {
  for (const bool spreads_blanks : {false, true})
    check_averaging_with(device, shape, spreads_blanks);
}

/// The new grid is turned, has pixels of `size` old ones, and juts out of the old.
void check_reprojection_at(Device& device, const reference::Cube& cube, double size,
                           SkyMethod method) {
  const bool interpolates = method == SkyMethod::interpolate;
  const double cosine = std::cos(0.4);
  const double sine = std::sin(0.4);
  const Point corner = to_point(cube.box.begin);
  const SkyMap::Locate locate = [&](Index column, Index row) {
    const Point at = size * to_point({column, row, 0});
    return SkyMap::Place{corner.x + 0.31 + cosine * at.x + sine * at.y,
                         corner.y + 2.17 - sine * at.x + cosine * at.y};
  };
  const Point shape = 1 / size * to_point(cube.box.shape());
  const Box box{{0, 0, cube.box.begin.z},
                {1 + static_cast<Index>(shape.x), 1 + static_cast<Index>(shape.y), cube.box.end.z}};
  SkyMap map{cube.box, method, true, SkyMap::tiles_over(box)};
  while (std::ssize(map.tiles) < map.tile_box.volume()) map.add_tile(locate);
  const Box planes = box.with(z_axis, {0, sky_sample_planes});
  std::vector<float> samples(planes.volume());
  for (Index y = 0; y < box.end.y; ++y) map.write_samples(box, y, samples.data());
  const DeviceBuffer<float> held(device, samples);
  const DeviceVoxels result(device, box);
  kernel::reproject(device, Uploaded(device, cube, map.support(box)).view(), map.support(box),
                    {held.data(), planes}, interpolates, box, result.target());
  expect_voxels(device, result, 1e-5 * size * size, "a reprojected voxel", [&](Voxel voxel) {
    const auto [x, y] = locate(voxel.x, voxel.y);
    const Voxel nearest{std::llround(x), std::llround(y), voxel.z};
    if (!cube.box.contains(nearest) || is_blank(cube.at(nearest))) return double{blank};
    const bool averages = size > 1 && !interpolates;
    const auto share = [&](double apart) {
      return clamped((1 + (averages ? size : 1)) / 2 - std::abs(apart), 0.0, 1.0);
    };
    const Box near = box_of_voxel(nearest).grown(5).with(z_axis, {voxel.z, voxel.z + 1});
    PlainMean total;
    for (Index offset = 0; offset < near.volume(); ++offset) {
      const Point apart = to_point(near.voxel_at(offset)) - Point{x, y, 0};
      const double weight = averages ? share(cosine * apart.x - sine * apart.y) *
                                           share(sine * apart.x + cosine * apart.y)
                                     : share(apart.x) * share(apart.y);
      const Voxel old = near.voxel_at(offset);
      total.add(cube, cube.box, old, weight);
      if (interpolates && weight > 0 && cube.box.contains(old) && is_blank(cube.at(old)))
        total.sum = blank;
    }
    return size * size * total.mean();
  });
}

void check_reprojection(Device& device, Voxel shape) {
  for (const double size : {0.8, 3.3}) {
    for (const SkyMethod method : {SkyMethod::linear, SkyMethod::interpolate})
      check_reprojection_at(device, speckled_cube(shape), size, method);
  }
}

void add_resampling_checks(std::vector<Check>& checks) {
  const auto add = [&](const std::string& name, Voxel shape, const std::vector<Covariance>& blurs) {
    checks.push_back({"convolve_" + name,
                      [=](Device& device) {
                        for (const bool pads : {false, true})
                          check_convolution(device, shape, blurs, pads);
                      },
                      name == "tiny"});
  };
  add("tiny", {7, 4, 3}, {{1, 0, 0.3}});
  add("slanted", {39, 41, 7}, {{3, -1.5, 4}, {0.9, 0.6, 0.5}});
  add("long_rows", {1100, 3, 2}, {{2, 0, 0}, {}});
  add("tall", {5, 150, 4}, {{0, 0, 90}});
  add("wider_than_the_cube", {9, 7, 2}, {{50, 20, 45}});
  add_at_two_sizes(checks, "average", check_averaging, {75, 37, 45});
  add_at_two_sizes(checks, "reproject", check_reprojection, {117, 61, 3});
}

const CheckRegistration resampling_checks(add_resampling_checks);

}  // namespace
}  // namespace teravox::conformance
