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

/// A boxcar's weights are all alike, so its voxels need only be counted.
template <bool IsBoxcar>
struct ColumnSums {
  Floats sum;
  Floats weight;
  LaneCounter count;

  explicit ColumnSums(float padding) : sum(all(0)), weight(all(padding)) {}
  HWY_INLINE void add(Floats values, float gain, float share) {
    sum = hn::MulAdd(all(gain), hn::IfThenElseZero(not_blank(values), values), sum);
    if constexpr (IsBoxcar) {
      count.add(not_blank(values));
    } else {
      weight = hn::Add(weight, hn::IfThenElseZero(not_blank(values), all(share)));
    }
  }
  HWY_INLINE void store_to(float* sums, float* weights, float share) const {
    store(sum, sums);
    store(IsBoxcar ? hn::MulAdd(hn::ConvertTo(floats, count.counts), all(share), weight) : weight,
          weights);
  }
};

/// Returns the sum of a filter's weights, less those of the `inside` offsets.
template <class WeightAt>
float weight_outside(Index reach, Range inside, WeightAt weight_at) {
  double total = 0;
  for (const Range side : {Range{-reach, inside.begin}, Range{inside.end, reach + 1}}) {
    for (Index offset = side.begin; offset < side.end; ++offset) total += weight_at(offset);
  }
  return static_cast<float>(total);
}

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
        parts_(smoothing.zeros == Smoothing::Zeros::all ? 1 : 2),
        padding_(smoothing.padding_weight()),
        line_(static_cast<std::size_t>(2 * line_pitch_), 0.0F),
        ring_(static_cast<std::size_t>(ring_rows_ * parts_ * pitch_)),
        result_(static_cast<std::size_t>(2 * pitch_)) {
    std::fill_n(&line_[line_pitch_], line_pitch_, padding_);
  }

  void smooth_channel(Index z, const VoxelTarget& target, const std::atomic<bool>& cancelled) {
    const Range channels = overlap({z - reach_.z, z + reach_.z + 1}, support_.along(z_axis));
    gains_.clear();
    shares_.clear();
    for (Index channel = channels.begin; channel < channels.end; ++channel) {
      shares_.push_back(smoothing_.z_weight(channel - z));
      gains_.push_back(shares_.back() * smoothing_.input_gains[channel - smoothing_.first_channel]);
    }
    const float padding =
        padding_ == 0 ? 0
                      : weight_outside(reach_.z, {channels.begin - z, channels.end - z},
                                       [&](Index offset) { return smoothing_.z_weight(offset); });
    Index next_row = support_.begin.y;
    for (Index y = tile_.begin.y; y < tile_.end.y && !cancelled; ++y) {
      const Range rows = overlap({y - reach_.y, y + reach_.y + 1}, support_.along(y_axis));
      for (; next_row < rows.end && !cancelled; ++next_row) {
        if (smoothing_.z_weights.empty()) {
          sum_along_z<true>(next_row, channels, padding);
        } else {
          sum_along_z<false>(next_row, channels, padding);
        }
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

  /// Outside the support, the line keeps its sums of 0 and the weights of the padding.
  template <bool IsBoxcar>
  void sum_along_z(Index y, Range channels, float padding) {
    const float* const first = view_.at({support_.begin.x, y, channels.begin});
    const Voxel strides = view_.stored.strides();
    const Index length = support_.shape().x;
    const Index taps = channels.size();
    const float* const shares = shares_.data();
    const float share = shares[0];
    const float* const gains = gains_.data();
    const float* const upcoming = first + (taps - 1) * strides.z + strides.y;
    float* const sums = &line_[support_.begin.x - (tile_.begin.x - reach_.x)];
    float* const weights = sums + line_pitch_;
    // Channels are often a power of two apart and evict each other, so a cache line is read at
    // once.
    for (Index x = 0; x < length; x += 2 * lanes) {
      __builtin_prefetch(upcoming + x);
      ColumnSums<IsBoxcar> left(padding);
      ColumnSums<IsBoxcar> right(padding);
      for (Index tap = 0; tap < taps; ++tap) {
        left.add(load(first + tap * strides.z + x), gains[tap], shares[tap]);
        right.add(load(first + tap * strides.z + x + lanes), gains[tap], shares[tap]);
      }
      left.store_to(sums + x, weights + x, share);
      right.store_to(sums + x + lanes, weights + x + lanes, share);
    }
    std::fill_n(sums + length, 2 * lanes, 0);
    std::fill_n(weights + length, 2 * lanes, padding_);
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
    if (padding_ == 0 || rows.size() == 2 * reach_.y + 1) return;
    const float padding =
        padding_ * weight_outside(reach_.y, {rows.begin - y, rows.end - y}, [&](Index offset) {
          return smoothing_.y_weights[offset + reach_.y];
        });
    for (Index x = pitch_; x < 2 * pitch_; ++x) result_[x] += padding;
  }

  void finish(Index y, Index z, const VoxelTarget& target) {
    const float* const original = view_.at({tile_.begin.x, y, z});
    const Floats gain = all(smoothing_.output_gains[z - smoothing_.first_channel]);
    const Index length = tile_.shape().x;
    float* const sums = result_.data();
    const float* const weights = sums + pitch_;
    const bool divides = parts_ == 2;
    const Floats own_gain = all(smoothing_.input_gains[z - smoothing_.first_channel]);
    for (Index x = 0; x < length; x += lanes) {
      Floats value = load(sums + x);
      if (divides)
        value =
            hn::IfThenElse(hn::Eq(load(weights + x), all(0)), hn::Mul(own_gain, load(original + x)),
                           hn::Div(value, load(weights + x)));
      value = hn::Mul(gain, value);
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
  const float padding_;
  RawVector<float> line_;
  RawVector<float> ring_;
  RawVector<float> result_;
  std::vector<float> shares_;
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
