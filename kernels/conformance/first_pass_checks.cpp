// The kernels of a first pass, which take a cube a chunk at a time.

#include <cmath>
#include <utility>

#include "kernels/api/rendering.hpp"
#include "kernels/api/voxels.hpp"
#include "kernels/conformance/fixture.hpp"

namespace teravox::conformance {
namespace {

void check_widened_bricks(Device& device, Voxel shape) {
  const reference::Cube cube = speckled_cube(shape);
  const Box bricks = BrickGrid{cube.box}.bricks();
  const DeviceBuffer<ValueRange> ranges(device, std::vector<ValueRange>(bricks.volume()));
  for (const Box& chunk : cut_for_rim(cube.box, {}, cube.box.volume() / 9))
    for (const Index half : {0, 1}) {
      const Box piece = chunk.with(x_axis, chunk.along(x_axis).share(half, 2));
      kernel::widen_bricks(device, Uploaded(device, cube, chunk).view(), piece, {cube.box},
                           ranges.data());
    }
  const std::vector<ValueRange> got = download(device, ranges.data(), ranges.size());
  for (Index index = 0; index < bricks.volume(); ++index) {
    const Voxel first = cube.box.begin + 16 * bricks.voxel_at(index) - Voxel{1, 1, 1};
    const Summary wanted =
        reference::summarize(cube.values(overlap({first, first + Voxel{18, 18, 18}}, cube.box)));
    expect(got[index] == ValueRange{wanted.min, wanted.max}, "widened range of a brick");
  }
}

void check_coarse_voxels(Device& device, Voxel shape) {
  const reference::Cube cube = speckled_cube(shape);
  const Uploaded uploaded(device, cube, cube.box);
  for (const Voxel size : {Voxel{4, 4, 3}, Voxel{1, 1, 2}, Voxel{19, 19, 1}}) {
    const CoarsePart part({cube.box, size}, {cube.box.begin + Voxel{1, 1, 1}, cube.box.end});
    const Box places = part.coarse.grown(1);
    const DeviceVoxels peaks(device, places);
    const DeviceVoxels middles(device, places);
    kernel::coarsen(device, uploaded.view(), part, places, peaks.target(), middles.target());
    const RawVector<float> got_peaks = kernel::read_box(device, peaks.view(), places);
    const RawVector<float> got_middles = kernel::read_box(device, middles.view(), places);
    Index covered = 0;
    for (Index index = 0; index < places.volume(); ++index) {
      const Box voxels = part.voxels_of(box_of_voxel(places.voxel_at(index)));
      if (part.coarse.contains(places.voxel_at(index))) covered += voxels.volume();
      const Summary wanted = reference::summarize(cube.values(voxels));
      expect_same(got_peaks[index],
                  wanted.count > 0 ? std::lerp(wanted.mean, double{wanted.max}, 0.41) : blank, 1e-5,
                  "a coarse peak");
      const Voxel sides = voxels.shape();
      expect_same(got_middles[index],
                  cube.at(voxels.begin + Voxel{sides.x / 2, sides.y / 2, sides.z / 2}) +
                      0.14 * (wanted.max + wanted.min - 2 * wanted.mean),
                  1e-5, "a coarse middle");
    }
    expect(covered == part.voxels.volume(), "the coarse voxels cover their part once");
  }
}

void add_first_pass_checks(std::vector<Check>& checks) {
  add_at_two_sizes(checks, "widened_bricks", check_widened_bricks, {83, 37, 35});
  add_at_two_sizes(checks, "coarse_voxels", check_coarse_voxels, {83, 22, 11});
}

const CheckRegistration first_pass_checks(add_first_pass_checks);

}  // namespace
}  // namespace teravox::conformance
