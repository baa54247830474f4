// The source finder's kernels, against loops over every voxel.
#include <cmath>

#include "kernels/api/device_buffer.hpp"
#include "kernels/api/finder.hpp"
#include "kernels/api/rendering.hpp"
#include "kernels/api/runs.hpp"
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
  kernel::paint_runs(device, RunSet{{run, 7}, {{run.x, run.x_end, run.y - 1, run.z}, 8}},
                     copy.target());
  const RawVector<float> got = kernel::read_box(device, copy.view(), box);
  for (Index offset = 0; offset < box.volume(); ++offset) {
    const float value = cube.at(box.voxel_at(offset));
    const float replaced = std::abs(value) > 1.5F ? std::copysign(9.0F, value) : value;
    expect_same(got[offset], offset < 2 ? 7 : replaced, 0, "a marked voxel");
  }
}

double strongest_at(const reference::Cube& cube, Voxel voxel, const Boxcars& boxcars, double best) {
  for (const Boxcar& boxcar : boxcars.list) {
    double sum = boxcar.reach == 0 ? cube.at(voxel) : 0;
    const Range taps =
        overlap({voxel.z - boxcar.reach, voxel.z + boxcar.reach + 1}, boxcars.channels);
    for (Index z = taps.begin; z < taps.end && boxcar.reach > 0; ++z) {
      const float value = cube.at({voxel.x, voxel.y, z});
      if (!is_blank(value)) sum += clamped(value, -boxcars.limit, boxcars.limit);
    }
    if (std::abs(sum * boxcar.gain) > std::abs(best)) best = sum * boxcar.gain;
  }
  return is_blank(cube.at(voxel)) ? blank : best;
}

void check_boxcars(Device& device, Voxel shape) {
  const reference::Cube cube = speckled_cube(shape);
  const Uploaded uploaded(device, cube, cube.box);
  const Range channels = cube.box.along(z_axis);
  const Box chunk{cube.box.begin + Voxel{1, 0, 2}, cube.box.end};
  const Boxcars first{channels, 1.2F, {{1, 0.6F}, {7, 0.3F}}};
  const Boxcars second{channels, 2, {{0, 0.9F}, {2, 0.45F}}};
  const DeviceVoxels results(device, chunk);
  kernel::strongest_boxcar(device, uploaded.view(), chunk, first, false, results.target());
  kernel::strongest_boxcar(device, uploaded.view(), chunk, second, true, results.target());
  const RawVector<float> got = kernel::read_box(device, results.view(), chunk);
  Index other_signs = 0;
  for (Index offset = 0; offset < chunk.volume(); ++offset) {
    const Voxel voxel = chunk.voxel_at(offset);
    const double wanted = strongest_at(cube, voxel, second, strongest_at(cube, voxel, first, 0));
    expect_same(std::abs(got[offset]), std::abs(wanted), 1e-5, "the strongest boxcar");
    if (got[offset] * wanted < 0) ++other_signs;
  }
  // Rounding decides between results of one size and opposite signs.
  expect(other_signs <= chunk.volume() / 1000, "the sign of the strongest boxcar");
}

std::vector<FoundRun> runs_by_voxel(const reference::Cube& cube, const Box& chunk, RunKind kind,
                                    const std::vector<float>& levels) {
  std::vector<FoundRun> runs;
  float last = 0;
  for (Index offset = 0; offset < chunk.volume(); ++offset) {
    const Voxel voxel = chunk.voxel_at(offset);
    const float value = cube.at(voxel);
    const float level = levels[voxel.z - chunk.begin.z];
    float own = value >= level ? 1 : 0;
    if (kind == RunKind::beyond && value <= -level) own = -1;
    if (kind == RunKind::of_one_label) own = is_blank(value) ? 0 : value;
    if (own != 0 && (own != last || voxel.x == chunk.begin.x))
      runs.push_back({DetectedRun::of({voxel.x, voxel.x}, voxel.y, voxel.z), value});
    if (own != 0) {
      ++runs.back().run.x_end;
      if (std::abs(value) > std::abs(runs.back().peak)) runs.back().peak = value;
    }
    last = own;
  }
  return runs;
}

void check_runs(Device& device, Voxel shape) {
  // Whole numbers often equal their neighbours and the levels. Some stretches are empty or full.
  const reference::Cube speckled = speckled_cube(shape);
  const reference::Cube cube = make_cube(speckled.box, [&](Voxel voxel, float /*noise*/) {
    const Index stretch = (voxel.x / 100 + voxel.y) % 4;
    return stretch < 2 ? std::round(speckled.at(voxel)) : 3 * static_cast<float>(stretch - 2);
  });
  const Uploaded uploaded(device, cube, cube.box);
  const Box chunk{cube.box.begin + Voxel{1, 0, 0}, cube.box.end};
  std::vector<float> levels(static_cast<std::size_t>(shape.z), 1);
  levels.front() = 2;
  levels.back() = blank;
  for (const RunKind kind : {RunKind::at_or_above, RunKind::beyond, RunKind::of_one_label}) {
    const RawVector<FoundRun> got = kernel::find_runs(device, uploaded.view(), chunk, kind, levels);
    const std::vector<FoundRun> wanted = runs_by_voxel(cube, chunk, kind, levels);
    expect(got.size() == wanted.size(), "the number of runs");
    std::vector<DetectedRun> runs;
    for (std::size_t index = 0; index < got.size(); ++index) {
      expect(got[index].run == wanted[index].run && got[index].peak == wanted[index].peak, "a run");
      runs.push_back(got[index].run);
    }
    const RawVector<float> values = kernel::read_runs(device, uploaded.view(), runs);
    RawVector<float> in_runs;
    for (const DetectedRun& run : runs) {
      for (Index x = run.x; x < run.x_end; ++x) in_runs.push_back(cube.at({x, run.y, run.z}));
    }
    expect(values == in_runs, "the values of runs");
  }
}

void add_finder_checks(std::vector<Check>& checks) {
  add_at_two_sizes(checks, "finder_scaling", check_scaling, {45, 11, 8});
  add_at_two_sizes(checks, "finder_marking", check_marking, {4300, 3, 2});
  add_at_two_sizes(checks, "finder_boxcars", check_boxcars, {530, 2, 80});
  add_at_two_sizes(checks, "finder_runs", check_runs, {2300, 4, 3});
}

const CheckRegistration finder_checks(add_finder_checks);

}  // namespace

}  // namespace teravox::conformance
