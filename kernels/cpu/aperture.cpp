// Sums the rows of an aperture in double precision.

#include "kernels/api/aperture.hpp"
#include <array>
#include "kernels/cpu/blocks.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/aperture.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/lanes.inl.hpp"
#include "kernels/cpu/doubles.inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {
namespace {

struct LaneSums {
  Doubles lower;
  Doubles upper;
  LaneCounter count;

  LaneSums() : lower(hn::Zero(doubles)), upper(lower) {}
  HWY_INLINE void add(Floats values) {
    const Floats counted = hn::IfThenElseZero(not_blank(values), values);
    count.add(not_blank(values));
    lower = hn::Add(lower, widened(counted, 0));
    if constexpr (halves > 1) upper = hn::Add(upper, widened(counted, 1));
  }
};

/// Several channels at once keep more loads in flight than one does.
template <int Channels, bool IsWeighted>
void sum_planes(const VoxelView& view, const Box& piece, Index z, const Range* spans,
                const VoxelView& weights, Sum* results) {
  std::array<LaneSums, Channels> sums;
  const Voxel strides = view.stored.strides();
  const Index rows = piece.shape().y;
  for (Index row = 0; row < rows; ++row) {
    const Index length = spans[row].size();
    if (length == 0) continue;
    const float* const values = view.at({spans[row].begin, piece.begin.y + row, z});
    const float* const row_weights =
        IsWeighted ? weights.at({spans[row].begin, piece.begin.y + row, 0}) : nullptr;
    Index x = 0;
    const auto values_of = [&](int channel) HWY_ATTR {
      const Floats some = load(values + channel * strides.z + x);
      return IsWeighted ? hn::Mul(some, load(row_weights + x)) : some;
    };
    for (; x + lanes <= length; x += lanes) {
#pragma GCC unroll 4
      for (int channel = 0; channel < Channels; ++channel) {
        __builtin_prefetch(values + channel * strides.z + strides.y + x);
        sums[channel].add(values_of(channel));
      }
    }
#pragma GCC unroll 4
    for (int channel = 0; channel < Channels; ++channel) {
      if (x < length)
        sums[channel].add(hn::IfThenElse(first_lanes(length - x), values_of(channel), all(blank)));
    }
  }
#pragma GCC unroll 4
  for (int channel = 0; channel < Channels; ++channel)
    results[channel] = {total(sums[channel].lower, sums[channel].upper),
                        sums[channel].count.total()};
}

/// `spans` starts at the piece's first row.
void sum_piece(const VoxelView& view, const Box& piece, const Range* spans,
               const VoxelView& weights, Sum* results) {
  const bool is_weighted = weights.voxels != nullptr;
  const auto sum_four = is_weighted ? sum_planes<4, true> : sum_planes<4, false>;
  const auto sum_one = is_weighted ? sum_planes<1, true> : sum_planes<1, false>;
  Index z = piece.begin.z;
  for (; z + 4 <= piece.end.z; z += 4)
    sum_four(view, piece, z, spans, weights, results + (z - piece.begin.z));
  for (; z < piece.end.z; ++z)
    sum_one(view, piece, z, spans, weights, results + (z - piece.begin.z));
}

}  // namespace
}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace teravox::cpu {
namespace {

HWY_EXPORT(sum_piece);

std::vector<Sum> sum_aperture(ThreadPool& pool, const VoxelView& view, const Box& chunk,
                              const std::vector<Range>& spans, const VoxelView& weights) {
  // Rows stay whole, so that the spans need no cutting.
  const std::vector<Box> pieces =
      cut_into_pieces(chunk, greater(4 * piece_voxels, chunk.shape().x));
  std::vector<std::vector<Sum>> partial(pieces.size());
  pool.for_each(std::ssize(pieces), [&](Index index, int /*worker*/) {
    const Box& piece = pieces[index];
    partial[index].resize(static_cast<std::size_t>(piece.shape().z));
    HWY_DYNAMIC_DISPATCH(sum_piece)(view, piece, &spans[piece.begin.y - chunk.begin.y], weights,
                                    partial[index].data());
  });
  std::vector<Sum> sums(static_cast<std::size_t>(chunk.shape().z));
  for (std::size_t index = 0; index < pieces.size(); ++index) {
    Index channel = pieces[index].begin.z - chunk.begin.z;
    for (const Sum& sum : partial[index]) sums[channel++].merge(sum);
  }
  return sums;
}

const KernelRegistration sum_aperture_form(kernel::sum_aperture, sum_aperture);

}  // namespace
}  // namespace teravox::cpu
#endif
