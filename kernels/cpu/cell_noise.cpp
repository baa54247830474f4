// The noise in each cell of a mini-map. A thread copies a cell's values into its cache, and selects
// among them there.

#include <algorithm>
#include <array>
#include <cmath>

#include "common/host/thread_pool.hpp"
#include "common/statistics/groups.hpp"
#include "common/statistics/selection.hpp"
#include "common/statistics/summary.hpp"
#include "kernels/api/sigma_clip.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/cell_noise.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/lanes.inl.hpp"
#include "kernels/cpu/compression.inl.hpp"
#include "kernels/cpu/doubles.inl.hpp"
#include "kernels/cpu/list_selection.inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {
namespace {

Summary summary_of(List list) {
  const float pivot = list.values[0];
  Doubles sum = hn::Zero(doubles);
  Doubles squares = sum;
  store(all(pivot), list.values + list.count);
  for (Index index = 0; index < list.count; index += lanes) {
    const Floats values = load(list.values + index);
    const Doubles lower = hn::Sub(widened(values, 0), hn::Set(doubles, pivot));
    const Doubles upper =
        halves > 1 ? hn::Sub(widened(values, 1), hn::Set(doubles, pivot)) : hn::Zero(doubles);
    sum = hn::Add(sum, hn::Add(lower, upper));
    squares = hn::Add(squares, hn::MulAdd(lower, lower, hn::Mul(upper, upper)));
  }
  return Summary::from_sums(list.count, pivot, total(sum, hn::Zero(doubles)),
                            total(squares, hn::Zero(doubles)), 0, 0);
}

/// `scratch` has room for three lists, `pitch` apart.
CellNoise measure_cell(const VoxelView& view, const Box& cell, Estimator estimator, float* scratch,
                       Index pitch) {
  List list{scratch, 0};
  LaneCounter zeros;
  Floats max = all(-infinity);
  const Voxel shape = cell.shape();
  const Voxel strides = view.stored.strides();
  const float* const first = view.at(cell.begin);
  for (Index z = 0; z < shape.z; ++z) {
    for (Index y = 0; y < shape.y; ++y) {
      const float* const row = first + y * strides.y + z * strides.z;
      for (Index x = 0; x < shape.x; x += lanes) {
        __builtin_prefetch(row + strides.z + x);
        const Floats values = hn::IfThenElse(first_lanes(shape.x - x), load(row + x), all(blank));
        zeros.add(hn::Eq(values, all(0)));
        max = keep_max(max, values);
        list.count += store_kept(values, not_blank(values), scratch + list.count);
      }
    }
  }
  list.seal();
  if (list.count == 0) return {};
  CellNoise noise{
      .max = hn::GetLane(hn::MaxOfLanes(floats, max)), .count = list.count, .zeros = zeros.total()};
  if (estimator == Estimator::standard_deviation) {
    const Summary summary = summary_of(list);
    noise.center = static_cast<float>(summary.mean);
    noise.sigma = static_cast<float>(summary.standard_deviation());
    return noise;
  }
  const double median = median_of(list, scratch + pitch, scratch + 2 * pitch);
  const auto deviation = Measure::deviation_from(median);
  measure_list(list, deviation);
  noise.center = deviation.center;
  noise.sigma =
      static_cast<float>(mad_to_sigma * median_of(list, scratch + pitch, scratch + 2 * pitch));
  return noise;
}

}  // namespace
}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace teravox::cpu {
namespace {

HWY_EXPORT(measure_cell);

RawVector<CellNoise> measure_noise_cells(ThreadPool& pool, const VoxelView& view,
                                         const NoiseCellGrid& grid, const Box& cells,
                                         Estimator estimator) {
  RawVector<CellNoise> noise(static_cast<std::size_t>(cells.volume()));
  const Index pitch = grid.largest_cell_voxels() + 32;
  std::vector<RawVector<float>> scratch(static_cast<std::size_t>(pool.size()));
  // Neighbouring cells share cache lines, so a thread takes a run of them.
  const Index run = ceil_div(Index{1} << 18, pitch);
  pool.for_each(ceil_div(cells.volume(), run), [&](Index task, int worker) {
    scratch[worker].resize(static_cast<std::size_t>(3 * pitch));
    for (Index index = task * run; index < lesser((task + 1) * run, cells.volume()); ++index) {
      noise[index] =
          HWY_DYNAMIC_DISPATCH(measure_cell)(view, grid.voxels_of_cell(cells.voxel_at(index)),
                                             estimator, scratch[worker].data(), pitch);
    }
  });
  return noise;
}

const KernelRegistration noise_cells_form(kernel::measure_noise_cells, measure_noise_cells);

}  // namespace
}  // namespace teravox::cpu
#endif
