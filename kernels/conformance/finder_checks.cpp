// The source finder's kernels, against loops over every voxel.
#include <cmath>

#include "kernels/api/device_buffer.hpp"
#include "kernels/api/finder.hpp"
#include "kernels/api/rendering.hpp"
#include "kernels/api/voxels.hpp"
#include "kernels/conformance/fixture.hpp"

namespace teravox::conformance {
namespace {

double sigma_at(const MiniMap& map, Voxel voxel) {
  double sigma = 0;
  for (Index offset = 0; offset < map.cells.volume(); ++offset) {
    double weight = 1;
    for (const int axis : memory_order)
      weight *= greater(0.0, 1 - std::abs(map.grid.coordinate(axis, voxel[axis]) -
                                          to_point(map.cells.voxel_at(offset))[axis]));
    sigma += weight * map.sigmas[offset];
  }
  return sigma;
}

void check_scaling(Device& device, Voxel shape) {
  const reference::Cube cube = speckled_cube(shape);
  const Box& box = cube.box;
  const Uploaded uploaded(device, cube, box);
  const MiniMap map = uneven_map(box, {9, 4, 3});
  const DeviceBuffer<ValueRange> bricks = brick_ranges(device, uploaded.view());
  const DeviceMiniMap held(device, map, box, bricks.data());
  const DeviceVoxels scaled(device, box);
  kernel::divide_by_noise(device, uploaded.view(), box, held.view(), scaled.target());
  const RawVector<float> got = kernel::read_box(device, scaled.view(), box);

  std::vector<DetectedRun> runs;
  for (Index offset = 0; offset < box.volume(); ++offset) {
    const Voxel voxel = box.voxel_at(offset);
    expect_same(got[offset], cube.at(voxel) / sigma_at(map, voxel), 1e-4, "a value over its noise");
    if (voxel.x + 2 <= box.end.x && !is_blank(cube.at(voxel) + cube.at(voxel + Voxel{1, 0, 0})))
      runs.push_back({static_cast<int>(voxel.x), static_cast<int>(voxel.x + 2),
                      static_cast<int>(voxel.y), static_cast<int>(voxel.z)});
  }
  const RawVector<RunSums> sums = kernel::sum_runs(device, uploaded.view(), box, held.view(), runs);
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const Voxel first = runs[index].voxels().begin;
    const Voxel second = first + Voxel{1, 0, 0};
    const Box around = overlap(runs[index].voxels().grown(1), box);
    bool has_blank = false;
    for (Index offset = 0; offset < around.volume(); ++offset)
      has_blank = has_blank || is_blank(cube.at(around.voxel_at(offset)));
    const RunSums& sum = sums[index];
    expect(sum.sum == double{cube.at(first)} + cube.at(second) &&
               sum.max == greater(cube.at(first), cube.at(second)) &&
               sum.touches_blank == has_blank,
           "sum of a strip");
    expect_near(sum.weighted_x - sum.weight * static_cast<double>(first.x),
                greater(0.0F, cube.at(second)), 1e-9, "a strip's moment");
    expect_near(sum.variance,
                std::pow(sigma_at(map, first), 2) + std::pow(sigma_at(map, second), 2), 1e-4,
                "a strip's variance");
  }
}

void check_marking(Device& device, Voxel shape) {
  const reference::Cube cube = speckled_cube(shape);
  const Box& box = cube.box;
  const Uploaded uploaded(device, cube, box);
  const Box words = BitMask{nullptr, box}.words_of(box);
  const DeviceVoxels memory(device, words);
  const BitMask mask{reinterpret_cast<std::uint32_t*>(memory.target().voxels), box};
  kernel::clear_box(device, words, memory.target());
  for (const Index part : {0, 1, 2})
    kernel::mark_beyond(device, uploaded.view(), box.with(x_axis, box.along(x_axis).share(part, 3)),
                        1.5F, mask);

  const DeviceVoxels copy(device, box);
  kernel::copy_box(device, uploaded.view(), box, copy.target());
  kernel::replace_marked(device, mask, box, 9, copy.target());
  const DetectedRun run{static_cast<int>(box.begin.x - 2), static_cast<int>(box.begin.x + 2),
                        static_cast<int>(box.begin.y), static_cast<int>(box.begin.z)};
  kernel::paint_runs(device, {{run, 7}, {{run.x, run.x_end, run.y - 1, run.z}, 8}}, copy.target());
  const RawVector<float> got = kernel::read_box(device, copy.view(), box);
  for (Index offset = 0; offset < box.volume(); ++offset) {
    const float value = cube.at(box.voxel_at(offset));
    const float replaced = std::abs(value) > 1.5F ? std::copysign(9.0F, value) : value;
    expect_same(got[offset], offset < 2 ? 7 : replaced, 0, "a marked voxel");
  }
}

void add_finder_checks(std::vector<Check>& checks) {
  add_at_two_sizes(checks, "finder_scaling", check_scaling, {45, 11, 8});
  add_at_two_sizes(checks, "finder_marking", check_marking, {4300, 3, 2});
}

const CheckRegistration finder_checks(add_finder_checks);

}  // namespace

}  // namespace teravox::conformance
