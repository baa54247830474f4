// Sums along the spectral axis. A band of rows walks through the channels a few at a time, so its
// sums stay in cache and are loaded once for those few.

#include <algorithm>
#include <array>

#include "common/host/thread_pool.hpp"
#include "kernels/api/collapse.hpp"
#include "kernels/cpu/noise_cell_rows.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/collapse.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/lanes.inl.hpp"
#include "kernels/cpu/doubles.inl.hpp"
#include "kernels/cpu/noise_row.inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {
namespace {

template <int Terms>
class BandCollapser {
 public:
  /// The band lies within one row of bricks.
  BandCollapser(const Collapse& request, const Box& band)
      : request_(request),
        band_(band),
        cells_(request.choice.clip.value_or(SigmaClip{}).map, x_axis),
        pitch_(band.shape().x + lanes),
        peaks_(static_cast<std::size_t>(band.shape().y * pitch_), -infinity),
        sums_(peaks_.size() * Terms, 0.0) {
    if (request.choice.clip) noise_.emplace(*request.choice.clip, cells_);
  }

  void collapse_into(SkySums& result) {
    const BrickGrid& grid = request_.choice.grid;
    const Range layers = grid.bricks_of(z_axis, band_.along(z_axis));
    for (Index layer = layers.begin; layer < layers.end; ++layer) {
      const Range channels =
          overlap(grid.voxels_of(z_axis, {layer, layer + 1}), band_.along(z_axis));
      const std::vector<Range> spans = spans_in(layer);
      Index z = channels.begin;
      for (; !noise_ && z + channels_at_once <= channels.end; z += channels_at_once)
        add_rows<channels_at_once>(z, spans);
      for (; z < channels.end; ++z) add_rows<1>(z, spans);
    }
    for (Index row = 0; row < band_.shape().y; ++row) {
      const Index pixel = result.pixels.offset_of({band_.begin.x, band_.begin.y + row, 0});
      std::copy_n(&peaks_[row * pitch_], band_.shape().x, &result.peaks[pixel]);
      for (int term = 0; term < Terms; ++term) {
        std::copy_n(&sums_[(row * Terms + term) * pitch_], band_.shape().x,
                    &result.sums[term * result.pixels.volume() + pixel]);
      }
    }
  }

 private:
  static constexpr int channels_at_once = 4;

  /// The stretches of x whose bricks could hold a voxel that counts.
  [[nodiscard]] std::vector<Range> spans_in(Index layer) const {
    const VoxelChoice& choice = request_.choice;
    if (choice.bricks == nullptr) return {band_.along(x_axis)};
    std::vector<Range> spans;
    const Range columns = choice.grid.bricks_of(x_axis, band_.along(x_axis));
    const Index row = choice.grid.brick_of(y_axis, band_.begin.y);
    for (Index column = columns.begin; column < columns.end; ++column) {
      const float max = choice.bricks[choice.grid.bricks().offset_of({column, row, layer})].max;
      if (choice.clip ? max < choice.clip->threshold : max <= choice.above) continue;
      const Range voxels =
          overlap(choice.grid.voxels_of(x_axis, {column, column + 1}), band_.along(x_axis));
      if (spans.empty() || spans.back().end < voxels.begin) spans.push_back(voxels);
      spans.back().end = voxels.end;
    }
    return spans;
  }

  template <int Channels>
  void add_rows(Index z, const std::vector<Range>& spans) {
    const Floats above = all(request_.choice.above);
    for (Index y = band_.begin.y; y < band_.end.y; ++y) {
      for (const Range span : spans) {
        if (!noise_ || !request_.choice.clip) {
          add_span<Channels>(span, y, z, [above](Floats values, Index /*x*/) HWY_ATTR {
            return hn::Gt(values, above);
          });
          continue;
        }
        const MiniMapView& map = request_.choice.clip->map;
        noise_->move_to(y_axis, map.cells_at(y_axis, y), z_axis, map.cells_at(z_axis, z), span);
        add_span<1>(span, y, z,
                    [scale = noise_->scale(), places = noise_->coordinates(span.begin)](
                        Floats values, Index x)
                        HWY_ATTR { return not_blank(scale.clipped(values, load(places + x))); });
      }
    }
  }

  template <int Channels, class Counts>
  HWY_INLINE void add_span(Range span, Index y, Index z, Counts counts) {
    const Voxel strides = request_.view.stored.strides();
    const float* const voxels = request_.view.at({span.begin, y, z});
    const double* const weights = request_.weights.data() + (z - request_.chunk.begin.z) * Terms;
    const Index pitch = pitch_;
    const Index length = span.size();
    const Index ahead =
        y + 1 < band_.end.y ? strides.y : Channels * strides.z - (band_.shape().y - 1) * strides.y;
    float* const peaks = peaks_.data() + (y - band_.begin.y) * pitch + (span.begin - band_.begin.x);
    for (Index x = 0; x < length; x += lanes) {
      const Mask inside = first_lanes(length - x);
      Floats peak = load(peaks + x);
      std::array<Floats, Channels> counted;
#pragma GCC unroll 4
      for (int channel = 0; channel < Channels; ++channel) {
        const float* const at = voxels + channel * strides.z + x;
        __builtin_prefetch(at + ahead);
        const Floats values = load(at);
        const Mask chosen = hn::And(counts(values, x), inside);
        peak = keep_max(peak, hn::IfThenElse(chosen, values, all(blank)));
        counted[channel] = hn::IfThenElseZero(chosen, values);
      }
      store(peak, peaks + x);
      if constexpr (Terms > 0) {
        accumulate<Channels>(
            counted, weights,
            sums_.data() + (y - band_.begin.y) * Terms * pitch + (span.begin - band_.begin.x) + x,
            pitch);
      }
    }
  }

  template <int Channels>
  static HWY_INLINE void accumulate(const std::array<Floats, Channels>& counted,
                                    const double* HWY_RESTRICT weights, double* HWY_RESTRICT sums,
                                    Index pitch) {
#pragma GCC unroll 2
    for (Index half = 0; half < halves; ++half) {
#pragma GCC unroll 3
      for (int term = 0; term < Terms; ++term) {
        double* const place = sums + term * pitch + half * double_lanes;
        Doubles sum = hn::LoadU(doubles, place);
#pragma GCC unroll 4
        for (int channel = 0; channel < Channels; ++channel) {
          sum = hn::MulAdd(widened(counted[channel], half),
                           hn::Set(doubles, weights[channel * Terms + term]), sum);
        }
        hn::StoreU(sum, doubles, place);
      }
    }
  }

  const Collapse& request_;
  const Box band_;
  const NoiseCellRows cells_;
  const Index pitch_;
  RawVector<float> peaks_;
  RawVector<double> sums_;
  std::optional<NoiseRow> noise_;
};

void collapse_band(const Collapse& request, const Box& band, SkySums& result) {
  if (request.terms == 0) BandCollapser<0>(request, band).collapse_into(result);
  if (request.terms == 1) BandCollapser<1>(request, band).collapse_into(result);
  if (request.terms == 2) BandCollapser<2>(request, band).collapse_into(result);
  if (request.terms == 3) BandCollapser<3>(request, band).collapse_into(result);
}

}  // namespace
}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace teravox::cpu {
namespace {

HWY_EXPORT(collapse_band);

SkySums collapse(ThreadPool& pool, const Collapse& request) {
  SkySums result = SkySums::of(request.chunk, request.terms);
  const BrickGrid& grid = request.choice.grid;
  const Range rows = request.chunk.empty() ? Range{} : request.chunk.along(y_axis);
  const Range brick_rows = grid.bricks_of(y_axis, rows);
  // Half a row of bricks keeps the sums of a wide cube within the second-level cache.
  pool.for_each(2 * brick_rows.size(), [&](Index index, int /*worker*/) {
    const Index brick_row = brick_rows.begin + index / 2;
    const Range band =
        overlap(grid.voxels_of(y_axis, {brick_row, brick_row + 1}), rows).share(index % 2, 2);
    if (!band.empty())
      HWY_DYNAMIC_DISPATCH(collapse_band)(request, request.chunk.with(y_axis, band), result);
  });
  return result;
}

const KernelRegistration collapse_form(kernel::collapse, collapse);

}  // namespace
}  // namespace teravox::cpu
#endif
