// Smooths tiles of a channel. Each row is summed along z and then x into a ring of rows that stays
// in cache, and the ring is summed along y. The weights of the voxels that count go the same way.

#include <algorithm>
#include <array>

#include "common/base/raw_vector.hpp"
#include "common/host/thread_pool.hpp"
#include "kernels/api/smooth.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/smooth.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/lanes.inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {
namespace {

/// Enough independent sums to hide the latency of a multiply-add.
constexpr Index chains = 8;
constexpr Index stride = chains * lanes;

/// result[x] = the sum of weights[tap] * row_of(tap)[x], for whole strides of x.
template <class RowOf>
HWY_INLINE void weighted_sum(RowOf row_of, const float* weights, Index taps, Index length,
                             float* HWY_RESTRICT result) {
  for (Index x = 0; x < length; x += stride) {
    std::array<Floats, chains> sums;
#pragma GCC unroll 8
    for (Floats& sum : sums) sum = all(0);
    for (Index tap = 0; tap < taps; ++tap) {
      const float* const values = row_of(tap) + x;
      const Floats weight = all(weights[tap]);
#pragma GCC unroll 8
      for (Index chain = 0; chain < chains; ++chain)
        sums[chain] = hn::MulAdd(weight, load(values + chain * lanes), sums[chain]);
    }
#pragma GCC unroll 8
    for (Index chain = 0; chain < chains; ++chain) store(sums[chain], result + x + chain * lanes);
  }
}

struct ColumnSums {
  Floats sum;
  LaneCounter count;

  ColumnSums() : sum(all(0)) {}
  HWY_INLINE void add(Floats values, float gain) {
    sum = hn::MulAdd(all(gain), hn::IfThenElseZero(not_blank(values), values), sum);
    count.add(not_blank(values));
  }
  HWY_INLINE void store_to(float* sums, float* weights, float share) const {
    store(sum, sums);
    store(hn::Mul(hn::ConvertTo(floats, count.counts), all(share)), weights);
  }
};

class TileSmoother {
 public:
  TileSmoother(const VoxelView& view, const Box& tile, const Smoothing& smoothing)
      : view_(view),
        tile_(tile),
        smoothing_(smoothing),
        support_(smoothing.support(tile)),
        reach_(smoothing.reach()),
        pitch_(ceil_div(tile.shape().x, stride) * stride),
        line_pitch_(pitch_ + 2 * reach_.x + stride),
        ring_rows_(lesser(2 * reach_.y + 1, support_.shape().y)),
        parts_(smoothing.renormalises ? 2 : 1),
        line_(static_cast<std::size_t>(2 * line_pitch_), 0.0F),
        ring_(static_cast<std::size_t>(ring_rows_ * parts_ * pitch_)),
        result_(static_cast<std::size_t>(2 * pitch_)) {}

  void smooth_channel(Index z, const VoxelTarget& target, const std::atomic<bool>& cancelled) {
    const Range channels = overlap({z - reach_.z, z + reach_.z + 1}, support_.along(z_axis));
    const float share = 1 / static_cast<float>(2 * reach_.z + smoothing_.middle_times);
    gains_.clear();
    for (Index channel = channels.begin; channel < channels.end; ++channel)
      gains_.push_back(share * smoothing_.input_gains[channel - smoothing_.first_channel]);
    Index next_row = support_.begin.y;
    for (Index y = tile_.begin.y; y < tile_.end.y && !cancelled; ++y) {
      const Range rows = overlap({y - reach_.y, y + reach_.y + 1}, support_.along(y_axis));
      for (; next_row < rows.end && !cancelled; ++next_row) {
        sum_along_z(next_row, channels, z - channels.begin, share);
        sum_along_x(next_row);
      }
      if (cancelled) return;
      sum_along_y(rows, y);
      finish(y, z, target);
    }
  }

 private:
  /// Its sums of values, then its sums of weights if those are needed.
  float* ring_row(Index y) { return &ring_[(y - support_.begin.y) % ring_rows_ * parts_ * pitch_]; }

  /// The line stays 0 outside the support.
  void sum_along_z(Index y, Range channels, Index middle, float share) {
    const float* const first = view_.at({support_.begin.x, y, channels.begin});
    const Voxel strides = view_.stored.strides();
    const Index length = support_.shape().x;
    const Index taps = channels.size();
    const int middle_times = smoothing_.middle_times;
    const float* const gains = gains_.data();
    const float* const upcoming = first + (taps - 1) * strides.z + strides.y;
    float* const sums = &line_[support_.begin.x - (tile_.begin.x - reach_.x)];
    float* const weights = sums + line_pitch_;
    // Channels are often a power of two apart and evict each other, so a cache line is read at
    // once.
    for (Index x = 0; x < length; x += 2 * lanes) {
      __builtin_prefetch(upcoming + x);
      ColumnSums left;
      ColumnSums right;
      for (Index tap = 0; tap < taps; ++tap) {
        left.add(load(first + tap * strides.z + x), gains[tap]);
        right.add(load(first + tap * strides.z + x + lanes), gains[tap]);
      }
      for (int again = 1; again < middle_times; ++again) {
        left.add(load(first + middle * strides.z + x), gains[middle]);
        right.add(load(first + middle * strides.z + x + lanes), gains[middle]);
      }
      left.store_to(sums + x, weights + x, share);
      right.store_to(sums + x + lanes, weights + x + lanes, share);
    }
    std::fill_n(sums + length, 2 * lanes, 0);
    std::fill_n(weights + length, 2 * lanes, 0);
  }

  void sum_along_x(Index y) {
    for (Index part = 0; part < parts_; ++part) {
      weighted_sum([line = &line_[part * line_pitch_]](Index tap) { return line + tap; },
                   smoothing_.x_weights.data(), 2 * reach_.x + 1, pitch_,
                   ring_row(y) + part * pitch_);
    }
  }

  void sum_along_y(Range rows, Index y) {
    rows_.clear();
    for (Index row = rows.begin; row < rows.end; ++row) rows_.push_back(ring_row(row));
    weighted_sum([list = rows_.data()](Index tap) { return list[tap]; },
                 &smoothing_.y_weights[rows.begin - (y - reach_.y)], rows.size(), parts_ * pitch_,
                 result_.data());
  }

  void finish(Index y, Index z, const VoxelTarget& target) {
    const float* const original = view_.at({tile_.begin.x, y, z});
    const Floats gain = all(smoothing_.output_gains[z - smoothing_.first_channel]);
    const Index length = tile_.shape().x;
    float* const sums = result_.data();
    const float* const weights = sums + pitch_;
    const bool divides = smoothing_.renormalises;
    for (Index x = 0; x < length; x += lanes) {
      const Floats value =
          hn::Mul(gain, divides ? hn::Div(load(sums + x), load(weights + x)) : load(sums + x));
      const Mask valid =
          hn::And(not_blank(load(original + x)), hn::Lt(hn::Abs(value), all(infinity)));
      store(hn::IfThenElse(valid, value, all(blank)), sums + x);
    }
    std::copy_n(sums, length, target.at({tile_.begin.x, y, z}));
  }

  const VoxelView& view_;
  const Box tile_;
  const Smoothing& smoothing_;
  const Box support_;
  const Voxel reach_;
  const Index pitch_;
  const Index line_pitch_;
  const Index ring_rows_;
  const Index parts_;
  RawVector<float> line_;
  RawVector<float> ring_;
  RawVector<float> result_;
  std::vector<float> gains_;
  std::vector<const float*> rows_;
};

void smooth_tile(const VoxelView& view, const Box& tile, const Smoothing& smoothing,
                 const VoxelTarget& target, const std::atomic<bool>& cancelled) {
  TileSmoother smoother(view, tile, smoothing);
  for (Index z = tile.begin.z; z < tile.end.z; ++z) smoother.smooth_channel(z, target, cancelled);
}

}  // namespace
}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace teravox::cpu {
namespace {

HWY_EXPORT(smooth_tile);

void smooth(ThreadPool& pool, const VoxelView& view, const Box& chunk, const Smoothing& smoothing,
            const VoxelTarget& target, const std::atomic<bool>& cancelled) {
  // A tile is several times its reach, so that little is summed twice.
  const Voxel reach = smoothing.reach();
  const Voxel shape = chunk.shape();
  Box tiles{{},
            {ceil_div(shape.x, 1024 + 8 * reach.x), ceil_div(shape.y, 64 + 8 * reach.y),
             ceil_div(shape.z, 16)}};
  if (tiles.volume() < 2 * pool.size()) tiles.end.z = lesser<Index>(shape.z, pool.size());
  pool.for_each(tiles.volume(), [&](Index index, int /*worker*/) {
    Box tile;
    for (const int axis : memory_order)
      tile = tile.with(axis, chunk.along(axis).share(tiles.voxel_at(index)[axis], tiles.end[axis]));
    HWY_DYNAMIC_DISPATCH(smooth_tile)(view, tile, smoothing, target, cancelled);
  });
}

const KernelRegistration smooth_form(kernel::smooth, smooth);

}  // namespace
}  // namespace teravox::cpu
#endif
