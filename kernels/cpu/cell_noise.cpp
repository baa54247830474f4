// The noise in each cell of a mini-map. A thread copies a cell's values into its cache, and selects
// among them in the manner of Floyd and Rivest: a small sample brackets the rank, and a pass in
// vector code keeps the values inside the bracket.

#include <algorithm>
#include <array>
#include <cmath>

#include "common/host/thread_pool.hpp"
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

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {
namespace {

/// Values followed by a vector of blanks, so that loops need no tail.
struct List {
  float* values;
  Index count;

  void seal() const { store(all(blank), values + count); }
};

template <class Keep>
HWY_INLINE List filtered(List from, float* to, Keep keep) {
  List kept{to, 0};
  for (Index index = 0; index < from.count; index += lanes) {
    const Floats values = load(from.values + index);
    kept.count += store_kept(values, keep(values), to + kept.count);
  }
  kept.seal();
  return kept;
}

Bracket bracket_around(List list, Index rank) {
  constexpr Index drawn = 31;
  constexpr Index leeway = 4;
  alignas(64) std::array<float, drawn + 1> sample;
  for (Index index = 0; index < drawn; ++index)
    sample[index] = list.values[(2 * index + 1) * list.count / (2 * drawn)];
  sample[drawn] = blank;
  // Counting in vectors ranks so few values sooner than a sort's mispredicted branches would.
  const Index place = rank * drawn / list.count;
  Bracket bracket;
  for (Index index = 0; index < drawn; ++index) {
    const float value = sample[index];
    Index below = 0;
    for (Index other = 0; other < drawn; other += lanes)
      below += static_cast<Index>(hn::CountTrue(floats, hn::Lt(load(&sample[other]), all(value))));
    bracket.low = greater(bracket.low, below <= place - leeway ? value : -infinity);
    bracket.high = lesser(bracket.high, below >= place + leeway ? value : infinity);
  }
  return bracket;
}

/// `spare` and `other` each have room for the list, which is left as it is.
float select(List list, Index rank, float* spare, float* other) {
  constexpr Index few = 40;
  while (list.count > few) {
    const Bracket bracket = bracket_around(list, rank);
    const Floats low = all(bracket.low);
    const Floats high = all(bracket.high);
    LaneCounter below;
    List kept = filtered(list, spare, [&](Floats values) HWY_ATTR {
      below.add(hn::Lt(values, low));
      return hn::And(hn::Ge(values, low), hn::Le(values, high));
    });
    if (rank < below.total()) {
      kept = filtered(list, spare, [low](Floats values) HWY_ATTR { return hn::Lt(values, low); });
    } else if (rank >= below.total() + kept.count) {
      rank -= below.total() + kept.count;
      kept = filtered(list, spare, [high](Floats values) HWY_ATTR { return hn::Gt(values, high); });
    } else {
      rank -= below.total();
    }
    if (kept.count == list.count) break;  // Ties.
    list = kept;
    std::swap(spare, other);
  }
  std::copy_n(list.values, list.count, spare);
  std::nth_element(spare, spare + rank, spare + list.count);
  return spare[rank];
}

double median_of(List list, float* spare, float* other) {
  const Index rank = (list.count - 1) / 2;
  const float lower = select(list, rank, spare, other);
  if (list.count % 2 == 1) return lower;
  LaneCounter above;
  Floats next = all(infinity);
  for (Index index = 0; index < list.count; index += lanes) {
    const Floats values = load(list.values + index);
    const Mask is_above = hn::Gt(values, all(lower));
    above.add(is_above);
    next = hn::Min(next, hn::IfThenElse(is_above, values, all(infinity)));
  }
  const bool tied = list.count - above.total() > rank + 1;
  return tied ? lower : (double{lower} + hn::GetLane(hn::MinOfLanes(floats, next))) / 2;
}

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
  for (Index index = 0; index < list.count; index += lanes)
    store(measured(load(scratch + index), deviation), scratch + index);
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
