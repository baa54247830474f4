// Convolves tiles of channels. The weights that make up for blanks cost as much as the values do,
// but channels mostly have the same blanks, so the last weights are kept while they still fit.

#include <algorithm>
#include <optional>

#include "common/base/raw_vector.hpp"
#include "common/host/thread_pool.hpp"
#include "kernels/api/processing.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/convolve.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/lanes.inl.hpp"

#include "kernels/cpu/doubles.inl.hpp"

#include "kernels/cpu/lanewise.inl.hpp"

#include "kernels/cpu/row_writing.inl.hpp"

#include "kernels/cpu/filter_pipeline.inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {
namespace {

/// A scale of 0 means that the pixel keeps its own value, and a blank that it has none.
struct Scaled {
  const float* sums;
  const float* scales;
  const float* originals;  ///< This may be null if no scale is 0.
  float gain;

  [[nodiscard]] HWY_INLINE Floats at(Index x) const {
    const Floats scale = stream(scales + x);
    const Floats mean = load(sums + x) * scale;
    return finite_or_blank(all(gain) * (originals == nullptr
                                            ? mean
                                            : choose(scale == all(0), load(originals + x), mean)));
  }
};

class TileConvolver {
 public:
  TileConvolver(const VoxelView& view, const Box& tile, const Convolution& convolution,
                const Covariance& covariance, const VoxelTarget& target,
                const std::atomic<bool>& cancelled)
      : view_(view),
        tile_(tile.with(z_axis, {0, 1})),
        covariance_(covariance),
        pads_with_zeros_(convolution.pads_with_zeros),
        target_(target),
        cancelled_(cancelled),
        filter_(PlaneFilter::gaussian(covariance)),
        reach_(filter_.reach()),
        support_(overlap({tile.begin - reach_, tile.end + reach_}, convolution.bounds)),
        pipeline_(filter_, tile),
        words_(ceil_div(support_.shape().x, lanes)),
        blanks_(static_cast<std::size_t>(words_ * support_.shape().y)),
        scales_(static_cast<std::size_t>(tile_.volume() + lanes), 0.0F),
        spans_(static_cast<std::size_t>(tile.shape().y)) {}

  [[nodiscard]] bool serves(const Box& tile, const Covariance& covariance) const {
    return tile.with(z_axis, {0, 1}) == tile_ && covariance == covariance_;
  }

  void convolve(Index z, float gain) {
    z_ = z;
    gain_ = gain;
    is_weighing_ = false;
    if (has_weights_ && pipeline_.run(*this)) return;
    is_weighing_ = true;
    has_weights_ = pipeline_.run(*this);
    is_weighing_ = false;
    pipeline_.run(*this);
  }

  /// Returns false if the row's blanks are not those that the weights were made for.
  bool read(Index y, float* row) {
    float* const first = row + (support_.begin.x - tile_.begin.x);
    float* const end = row + tile_.shape().x + reach_.x;
    const Index length = support_.along(y_axis).contains(y) ? support_.shape().x : 0;
    const float outside = is_weighing_ && pads_with_zeros_ ? 1 : 0;
    std::fill(row - reach_.x, first, outside);
    unsigned difference = 0;
    if (length > 0) {
      const float* const values = view_.at({support_.begin.x, y, z_});
      std::uint16_t* const blanks = &blanks_[(y - support_.begin.y) * words_];
      difference = is_weighing_ ? read_row<true>(values, length, first, blanks)
                                : read_row<false>(values, length, first, blanks);
    }
    std::fill(first + length, end, outside);
    return difference == 0 && !cancelled_;
  }

  [[nodiscard]] const float* source(Index y) const { return view_.at({tile_.begin.x, y, z_}); }

  /// The blanks around a field of view need no sums.
  [[nodiscard]] Range wanted(Range rows) const {
    if (is_weighing_) return {0, tile_.shape().x};
    Range columns;
    rows = overlap(rows, tile_.along(y_axis));
    for (Index y = rows.begin; y < rows.end; ++y)
      columns = hull(columns, spans_[y - tile_.begin.y]);
    return columns;
  }

  void write(Index y, const float* row) {
    const Index length = tile_.shape().x;
    const float* const originals = source(y);
    float* const scales = &scales_[(y - tile_.begin.y) * length];
    if (!is_weighing_)
      return write_row(Scaled{row, scales, keeps_some_ ? originals : nullptr, gain_}, length,
                       target_.at({tile_.begin.x, y, z_}));
    for (Index x = 0; x < length; x += lanes) {
      const Floats weight = load(row + x);
      const Floats scale = or_zero(weight >= all(filter_.least_weight), all(1) / weight);
      const Mask is_known = both(not_blank(load(originals + x)), first_lanes(length - x));
      keeps_some_ = keeps_some_ || any(both(is_known, scale == all(0)));
      store(choose(is_known, scale, all(blank)), scales + x);
    }
    Range& span = spans_[y - tile_.begin.y] = {0, length};
    while (!span.empty() && is_blank(originals[span.begin])) ++span.begin;
    while (!span.empty() && is_blank(originals[span.end - 1])) --span.end;
  }

 private:
  template <bool Weighs>
  HWY_INLINE unsigned read_row(const float* values, Index length, float* row,
                               std::uint16_t* blanks) {
    unsigned difference = 0;
    for (Index x = 0; x < length; x += lanes, ++blanks) {
      const Floats value = stream(values + x);
      Mask counts = not_blank(value);
      if (x + lanes > length) counts = both(counts, first_lanes(length - x));
      std::uint64_t bits = 0;
      hn::StoreMaskBits(floats, counts, reinterpret_cast<std::uint8_t*>(&bits));
      if constexpr (Weighs) *blanks = static_cast<std::uint16_t>(bits);
      difference |= *blanks ^ static_cast<std::uint16_t>(bits);
      store(or_zero(counts, Weighs ? all(1) : value), row + x);
    }
    return difference;
  }

  const VoxelView& view_;
  const Box tile_;
  const Covariance covariance_;
  const bool pads_with_zeros_;
  const VoxelTarget& target_;
  const std::atomic<bool>& cancelled_;
  const PlaneFilter filter_;
  const Voxel reach_;
  const Box support_;
  FilterPipeline pipeline_;
  const Index words_;
  std::vector<std::uint16_t> blanks_;  ///< Each vector of the support has a bit for each lane.
  RawVector<float> scales_;
  std::vector<Range> spans_;  ///< These columns of each row hold all of its values.
  bool has_weights_ = false;
  bool is_weighing_ = false;
  bool keeps_some_ = false;
  Index z_ = 0;
  float gain_ = 1;
};

/// Takes one tile after another, until there is none left.
void convolve_tiles(const VoxelView& view, const std::vector<Box>& tiles, std::atomic<Index>& next,
                    const Convolution& convolution, const VoxelTarget& target,
                    const std::atomic<bool>& cancelled) {
  std::optional<TileConvolver> convolver;
  for (Index index = next++; index < std::ssize(tiles) && !cancelled; index = next++) {
    const Box& tile = tiles[index];
    for (Index z = tile.begin.z; z < tile.end.z; ++z) {
      const ChannelBlur& blur = convolution.of_channel(z);
      if (!convolver || !convolver->serves(tile, blur.covariance))
        convolver.emplace(view, tile, convolution, blur.covariance, target, cancelled);
      convolver->convolve(z, blur.gain);
    }
  }
  hwy::FlushStream();
}

}  // namespace
}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace teravox::cpu {
namespace {

HWY_EXPORT(convolve_tiles);

void convolve(ThreadPool& pool, const VoxelView& view, const Box& chunk,
              const Convolution& convolution, const VoxelTarget& target,
              const std::atomic<bool>& cancelled) {
  // A thread keeps its weights for as long as it stays on one patch of sky.
  const Voxel reach = convolution.reach;
  const Index bands = ceil_div(pool.size(), chunk.shape().z);
  const Voxel side{512 + 64 * (reach.x / 32),
                   greater(2 * reach.y, ceil_div(lesser(chunk.shape().y, 1024 + reach.y), bands)),
                   1};
  const std::vector<Box> patches = cut_into_tiles(chunk.with(z_axis, {0, 1}), side);
  const Index shares = lesser(chunk.shape().z, ceil_div(32 * pool.size(), std::ssize(patches)));
  std::vector<Box> tiles;
  for (const Box& patch : patches) {
    for (Index share = 0; share < shares; ++share)
      tiles.push_back(patch.with(z_axis, chunk.along(z_axis).share(share, shares)));
  }
  std::atomic<Index> next = 0;
  pool.for_each(pool.size(), [&](Index /*index*/, int /*worker*/) {
    HWY_DYNAMIC_DISPATCH(convolve_tiles)(view, tiles, next, convolution, target, cancelled);
  });
}

const KernelRegistration convolve_form(kernel::convolve, convolve);

}  // namespace
}  // namespace teravox::cpu
#endif
