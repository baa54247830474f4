// Copying, masking, interpolating and aperture sums.

#include <cmath>

#include "common/rendering/lattice.hpp"
#include "kernels/api/aperture.hpp"
#include "kernels/api/binning.hpp"
#include "kernels/api/voxels.hpp"
#include "kernels/conformance/fixture.hpp"

namespace teravox::conformance {
namespace {

void check_copies(Device& device, Voxel shape) {
  const reference::Cube cube = speckled_cube(shape);
  const reference::Cube labels = make_cube(cube.box, [](Voxel voxel, float noise) {
    return voxel.x % 7 == 0 ? blank : std::round(noise);
  });
  const Uploaded uploaded(device, cube, cube.box);
  const Uploaded mask(device, labels, cube.box);
  const Box chunk = cube.box.grown(-1);
  const DeviceVoxels copy(device, cube.box.grown(2));
  const auto compare = [&](auto is_kept, const char* what) {
    const RawVector<float> got = kernel::read_box(device, copy.view(), chunk);
    for (Index offset = 0; offset < chunk.volume(); ++offset) {
      const Voxel voxel = chunk.voxel_at(offset);
      expect_same(got[offset], is_kept(labels.at(voxel)) ? cube.at(voxel) : blank, 0, what);
    }
  };
  kernel::copy_box(device, uploaded.view(), chunk, copy.target());
  compare([](float /*label*/) { return true; }, "a copied voxel");
  kernel::copy_masked(device, uploaded.view(), chunk, mask.view(), {}, copy.target());
  compare([](float label) { return !std::isnan(label) && label != 0; }, "a masked voxel");
  kernel::copy_masked(device, uploaded.view(), chunk, mask.view(), {true, -1}, copy.target());
  compare([](float label) { return label == -1; }, "a voxel of one source");

  // The first plane of the labels is all that this view holds.
  const Box plane = cube.box.with(z_axis, {cube.box.begin.z, cube.box.begin.z + 1});
  kernel::copy_masked(device, uploaded.view(), chunk, {mask.view().voxels, plane}, {true, -1},
                      copy.target());
  const RawVector<float> got = kernel::read_box(device, copy.view(), chunk);
  for (Index offset = 0; offset < chunk.volume(); ++offset) {
    const Voxel voxel = chunk.voxel_at(offset);
    const bool is_kept = labels.at({voxel.x, voxel.y, plane.begin.z}) == -1;
    expect_same(got[offset], is_kept ? cube.at(voxel) : blank, 0, "a voxel under one plane");
  }
}

void check_noise(Device& device, Voxel shape) {
  // The offsets in this cube pass 2^32.
  const Box whole{{}, {5000, 5000, 5000}};
  const Box chunk{whole.end - shape, whole.end};
  const DeviceVoxels made(device, chunk.grown(1));
  kernel::fill_with_noise(device, whole, chunk, made.target());
  const RawVector<float> got = kernel::read_box(device, made.view(), chunk);
  for (Index offset = 0; offset < chunk.volume(); ++offset) {
    expect_near(got[offset], noise_at(whole.offset_of(chunk.voxel_at(offset))), 0,
                "a voxel of noise");
  }
}

void check_interpolation(Device& device, Voxel shape) {
  const reference::Cube cube = speckled_cube(shape);
  const Uploaded uploaded(device, cube, cube.box);
  const Box bounds = cube.box.grown(-1);
  constexpr Index layers = 2;
  const Box places = bounds.with(z_axis, {bounds.begin.z, bounds.end.z - layers + 1});
  std::vector<Voxel> positions;
  for (Index index = 0; index < places.volume(); ++index) {
    // Eighths of a voxel include the centres, where a blank neighbour must not count.
    const auto eighths = [&](Index salt) {
      return static_cast<Index>(scrambled(3 * index + salt) % 8) - 4;
    };
    positions.push_back(one_voxel * places.voxel_at(index) +
                        one_voxel / 8 * Voxel{eighths(0), eighths(1), eighths(2)});
  }
  const RawVector<float> got =
      kernel::interpolate(device, uploaded.view(), bounds, positions, layers);
  for (Index index = 0; index < layers * places.volume(); ++index) {
    const Voxel position =
        positions[index % places.volume()] + Voxel{0, 0, index / places.volume() * one_voxel};
    expect_same(got[index],
                reference::trilinear(cube, bounds, 1.0 / one_voxel * to_point(position)), 1e-6,
                "an interpolated sample");
  }
}

void check_aperture(Device& device, Voxel shape) {
  const reference::Cube cube = speckled_cube(shape);
  const Uploaded uploaded(device, cube, cube.box);
  const Box chunk = cube.box.grown(-1);
  std::vector<Range> spans;
  for (Index row = 0; row < chunk.shape().y; ++row)
    spans.push_back(
        overlap({chunk.begin.x + row % 5, chunk.end.x - row * 7 % 41}, chunk.along(x_axis)));
  const Box pixels = cube.box.with(z_axis, {0, 1});
  std::vector<float> weights;
  while (std::ssize(weights) < pixels.volume()) weights.push_back(noise_at(std::ssize(weights)));
  const DeviceBuffer<float> plane(device, weights);
  for (const bool is_weighted : {false, true}) {
    const std::vector<Sum> got = kernel::sum_aperture(
        device, uploaded.view(), chunk, spans, {is_weighted ? plane.data() : nullptr, pixels});
    for (Index z = chunk.begin.z; z < chunk.end.z; ++z) {
      Sum wanted;
      for (Index pixel = 0; pixel < chunk.strides().z; ++pixel) {
        const Voxel place = chunk.with(z_axis, {0, 1}).voxel_at(pixel);
        const float value =
            cube.at({place.x, place.y, z}) * (is_weighted ? weights[pixels.offset_of(place)] : 1);
        if (spans[place.y - chunk.begin.y].contains(place.x) && !is_blank(value))
          wanted.merge({value, 1});
      }
      expect(got.at(z - chunk.begin.z).count == wanted.count, "count in an aperture");
      expect_near(got[z - chunk.begin.z].total, wanted.total, 1e-9, "the sum in an aperture");
    }
  }
}

/// The target is the source's first plane along z, turned round along x and moved along y.
void check_mapping(Device& device, Voxel shape) {
  const reference::Cube cube = speckled_cube(shape);
  const VoxelMap map{{cube.box.end.x - 1, cube.box.begin.y - 3, cube.box.begin.z}, {-1, 1, 0}};
  const Box chunk{{0, 3, 5}, shape + Voxel{0, 3, 5}};
  const DeviceVoxels result(device, chunk.grown(1));
  kernel::fill_blank(device, chunk.grown(1), result.target());
  kernel::copy_mapped(device, Uploaded(device, cube, cube.box).view(), map, chunk, result.target());
  const RawVector<float> got = kernel::read_box(device, result.view(), chunk.grown(1));
  for (Index offset = 0; offset < std::ssize(got); ++offset) {
    const Voxel voxel = chunk.grown(1).voxel_at(offset);
    const Voxel source{cube.box.end.x - 1 - voxel.x, cube.box.begin.y + voxel.y - 3,
                       cube.box.begin.z};
    expect_same(got[offset], chunk.contains(voxel) ? cube.at(source) : blank, 0, "a mapped voxel");
  }
}

void check_strides(Device& device, Voxel shape) {
  const reference::Cube cube = speckled_cube(shape);
  const Voxel first{cube.box.end.x - 1, cube.box.begin.y, cube.box.end.z - 1};
  const Box chunk{{}, {ceil_div(shape.x, 3), ceil_div(shape.y, 2), ceil_div(shape.z, 2)}};
  const VoxelMap map{first, {-3, 2, -2}};
  const DeviceVoxels result(device, chunk);
  kernel::copy_mapped(device, Uploaded(device, cube, map.sources_of(chunk)).view(), map, chunk,
                      result.target());
  const RawVector<float> got = kernel::read_box(device, result.view(), chunk);
  for (Index offset = 0; offset < std::ssize(got); ++offset) {
    const auto [x, y, z] = chunk.voxel_at(offset);
    expect_same(got[offset], cube.at(first + Voxel{-3 * x, 2 * y, -2 * z}), 0, "a strided voxel");
  }
}

void check_bins(Device& device, Voxel shape) {
  const reference::Cube cube = speckled_cube(shape);
  const Uploaded uploaded(device, cube, cube.box);
  const Box chunk = cube.box.grown(-1);
  const VoxelBins bins{cube.box.begin - Voxel{4, 0, 1}, {3, 2, 1}};
  const Box touched = bins.touching(chunk);
  const RawVector<Sum> got = kernel::sum_bins(device, uploaded.view(), chunk, bins);
  std::vector<Sum> wanted(got.size());
  for (Index offset = 0; offset < chunk.volume(); ++offset) {
    const Voxel place = chunk.voxel_at(offset) - bins.corner;
    const float value = cube.at(chunk.voxel_at(offset));
    if (!is_blank(value))
      wanted.at(touched.offset_of({place.x / 3, place.y / 2, place.z})).merge({value, 1});
  }
  for (std::size_t index = 0; index < got.size(); ++index)
    expect(got[index].count == wanted[index].count && got[index].total == wanted[index].total,
           "sum of a bin");
}

void add_voxel_checks(std::vector<Check>& checks) {
  add_at_two_sizes(checks, "bins", check_bins, {31, 17, 4});
  add_at_two_sizes(checks, "copies", check_copies, {4200, 5, 4});
  add_at_two_sizes(checks, "mapping", check_mapping, {131, 9, 4});
  add_at_two_sizes(checks, "strides", check_strides, {131, 9, 5});
  add_at_two_sizes(checks, "made_noise", check_noise, {4200, 5, 4});
  add_at_two_sizes(checks, "interpolation", check_interpolation, {23, 11, 9});
  add_at_two_sizes(checks, "aperture", check_aperture, {71, 45, 9});
  checks.push_back({"aperture_of_large_planes",
                    [](Device& device) { check_aperture(device, {1100, 1000, 3}); }});
}

const CheckRegistration voxel_checks(add_voxel_checks);

}  // namespace
}  // namespace teravox::conformance
