// Count, mean, spread and extremes in one pass, with sums in double precision.

#include <algorithm>

#include "kernels/api/statistics.hpp"
#include "kernels/cpu/blocks.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/summary.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/lanes.inl.hpp"
#include "kernels/cpu/doubles.inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {
namespace {

struct Sums {
  Doubles first;
  Doubles second;

  Sums() : first(hn::Zero(doubles)), second(first) {}

  HWY_INLINE void add(Doubles differences) {
    first = hn::Add(first, differences);
    second = hn::MulAdd(differences, differences, second);
  }
};

HWY_INLINE void add_halves(Floats values, Doubles pivot, Sums& lower, Sums& upper) {
  lower.add(hn::Sub(widened(values, 0), pivot));
  if constexpr (halves > 1) upper.add(hn::Sub(widened(values, 1), pivot));
}

}  // namespace

Summary block_summary(Block block) {
  const float* values = block.data();
  const float* const end = values + block.size();
  while (values < end && !any(not_blank(stream(values)))) values += lanes;
  if (values == end) return {};
  const float pivot = *std::find_if_not(values, end, is_blank);

  // A blank takes the pivot's value, which adds nothing to the sums.
  const Floats narrow_pivot = all(pivot);
  const Doubles wide_pivot = hn::Set(doubles, pivot);
  Sums lower;
  Sums upper;
  Extremes extremes;
  LaneCounter count;
  for (; values < end; values += lanes) {
    const Floats vector = stream(values);
    const Mask valid = not_blank(vector);
    count.add(valid);
    extremes.add(vector);
    add_halves(hn::IfThenElse(valid, vector, narrow_pivot), wide_pivot, lower, upper);
  }
  const ValueRange range = extremes.range();
  return Summary::from_sums(count.total(), pivot, total(lower.first, upper.first),
                            total(lower.second, upper.second), range.min, range.max);
}

}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace teravox::cpu {
namespace {

HWY_EXPORT(block_summary);

Summary summarize(ThreadPool& pool, const VoxelView& view, const Box& chunk) {
  return reduce_blocks<Summary>(
      pool, view, chunk, [](Block block) { return HWY_DYNAMIC_DISPATCH(block_summary)(block); });
}

std::vector<Summary> summarize_channels(ThreadPool& pool, const VoxelView& view, const Box& chunk) {
  const Range channels = chunk.along(z_axis);
  std::vector<Summary> result(static_cast<std::size_t>(channels.size()));
  if (chunk.empty()) return result;
  const auto plane = [&](Index z) { return chunk.with(z_axis, {z, z + 1}); };
  const Index plane_voxels = plane(0).volume();

  // Threads share a large plane, and take small planes whole.
  if (plane_voxels >= piece_voxels * pool.size()) {
    for (Index z = channels.begin; z < channels.end; ++z) {
      result[z - channels.begin] = summarize(pool, view, plane(z));
    }
    return result;
  }
  pool.for_each_band(channels, ceil_div(piece_voxels, plane_voxels), [&](Range band) {
    for (Index z = band.begin; z < band.end; ++z) {
      for_each_block(view, plane(z), [&](Block block) {
        result[z - channels.begin].merge(HWY_DYNAMIC_DISPATCH(block_summary)(block));
      });
    }
  });
  return result;
}

const KernelRegistration summary_form(kernel::summarize, summarize);
const KernelRegistration channel_summaries_form(kernel::summarize_channels, summarize_channels);

}  // namespace
}  // namespace teravox::cpu
#endif
