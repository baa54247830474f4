// Reprojects a tile of new pixels in a few channels at a time, so that its samples stay in cache.

#include <cstring>
#include <functional>
#include <optional>

#include "common/base/raw_vector.hpp"
#include "common/host/thread_pool.hpp"
#include "kernels/api/processing.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/reproject.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/lanes.inl.hpp"

#include "kernels/cpu/doubles.inl.hpp"

#include "kernels/cpu/lanewise.inl.hpp"

#include "kernels/cpu/row_writing.inl.hpp"

#include "kernels/lanewise/sky_sampling.inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {
namespace {

/// Holds the samples of a tile with each row padded to whole vectors, by repeating its last pixel.
class TileSamples {
 public:
  TileSamples(const VoxelView& samples, const Box& tile)
      : pitch_(padded_to_lines(tile.shape().x)),
        stride_(pitch_ * tile.shape().y + 16),
        values_(static_cast<std::size_t>(stride_ * sky_sample_planes), 0.0F) {
    const Index length = tile.shape().x;
    for (Index plane = 0; plane < sky_sample_planes; ++plane) {
      for (Index row = 0; row < tile.shape().y; ++row) {
        const float* const source = samples.at({tile.begin.x, tile.begin.y + row, plane});
        float* const own = &values_[plane * stride_ + row * pitch_];
        std::fill(std::copy_n(source, length, own), own + pitch_, source[length - 1]);
      }
    }
  }

  [[nodiscard]] Index pitch() const { return pitch_; }
  [[nodiscard]] Index stride() const { return stride_; }
  [[nodiscard]] float* plane(SkySample which) { return &values_[which * stride_]; }

 private:
  Index pitch_;
  Index stride_;
  RawVector<float> values_;
};

/// Interpolates without the gather instructions, which are slow on many processors. Plain moves
/// collect each pixel's two pairs of neighbours in a line, and vector code then mixes them.
class PairInterpolator {
 public:
  /// The samples' offsets are replaced by the places between the pairs.
  PairInterpolator(const OldPlane& plane, TileSamples& samples)
      : samples_(samples),
        starts_(static_cast<std::size_t>(samples.stride())),
        pairs_(static_cast<std::size_t>(4 * samples.pitch())) {
    for (Index pixel = 0; pixel < samples.stride(); pixel += lanes) {
      const Between place = Between::of(plane, samples.plane(nearest_x) + pixel, samples.stride());
      hn::StoreU(offsets_of(place.column, place.row, plane.pitch), ints, &starts_[pixel]);
      store(place.x, samples.plane(offset_x) + pixel);
      store(place.y, samples.plane(offset_y) + pixel);
    }
  }

  /// Meanwhile it fetches the same pixels `ahead` voxels on.
  void interpolate(const OldPlane& plane, Index ahead, Index row, bool spreads_blanks,
                   float* result) {
    const Index length = samples_.pitch();
    const std::int32_t* const starts = &starts_[row * length];
    float* HWY_RESTRICT const lower = pairs_.data();
    float* HWY_RESTRICT const upper = lower + 2 * length;
    const float* const first = plane.first;
    const float* const second = first + plane.pitch;
    for (Index group = 0; group < length; group += 4) {
      __builtin_prefetch(first + ahead + starts[group + row % 4], 0, 2);
      TERAVOX_UNROLLED
      for (Index step = 0; step < 4; ++step) {
        const Index start = starts[group + step];
        std::memcpy(lower + 2 * (group + step), first + start, 2 * sizeof(float));
        std::memcpy(upper + 2 * (group + step), second + start, 2 * sizeof(float));
      }
    }
    const float* const x = samples_.plane(offset_x) + row * length;
    const float* const y = samples_.plane(offset_y) + row * length;
    const float* const gains = samples_.plane(sample_gain) + row * length;
    for (Index pixel = 0; pixel < length; pixel += lanes) {
      Registers<Floats, 4> corners;
      hn::LoadInterleaved2(floats, lower + 2 * pixel, corners[0], corners[1]);
      hn::LoadInterleaved2(floats, upper + 2 * pixel, corners[2], corners[3]);
      store(finite_or_blank(load(gains + pixel) * interpolated(corners, load(x + pixel),
                                                               load(y + pixel), spreads_blanks)),
            result + pixel);
    }
  }

 private:
  TileSamples& samples_;
  RawVector<std::int32_t> starts_;
  RawVector<float> pairs_;
};

void reproject_tile(const VoxelView& view, const Box& support, const VoxelView& all_samples,
                    bool spreads_blanks, const Box& tile, const VoxelTarget& target) {
  TileSamples samples(all_samples, tile);
  const auto all_are = [&](SkySample which, auto holds) {
    return std::all_of(samples.plane(which),
                       samples.plane(which) + samples.pitch() * tile.shape().y, holds);
  };
  std::optional<PairInterpolator> pairs;
  if (support.shape().x > 1 && support.shape().y > 1 && !all_are(sample_gain, is_blank) &&
      all_are(reach_x, std::logical_not()))
    pairs.emplace(OldPlane::of(view, support, tile.begin.z), samples);
  RawVector<float> line(static_cast<std::size_t>(samples.pitch() + 16), 0.0F);
  for (Index z = tile.begin.z; z < tile.end.z; ++z) {
    const OldPlane plane = OldPlane::of(view, support, z);
    for (Index row = 0; row < tile.shape().y; ++row) {
      if (pairs)
        pairs->interpolate(plane, view.stored.strides().z, row, spreads_blanks, line.data());
      const float* const first = samples.plane(nearest_x) + row * samples.pitch();
      for (Index x = 0; !pairs && x < samples.pitch(); x += lanes)
        store(reprojected(plane, first + x, samples.stride(), spreads_blanks), &line[x]);
      write_row(StoredRow{line.data()}, tile.shape().x,
                target.at({tile.begin.x, tile.begin.y + row, z}));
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

HWY_EXPORT(reproject_tile);

void reproject(ThreadPool& pool, const VoxelView& view, const Box& support,
               const VoxelView& samples, bool spreads_blanks, const Box& chunk,
               const VoxelTarget& target) {
  const std::vector<Box> tiles = cut_into_tiles(chunk, {128, 64, 32});
  pool.for_each(std::ssize(tiles), [&](Index index, int /*worker*/) {
    HWY_DYNAMIC_DISPATCH(reproject_tile)(view, support, samples, spreads_blanks, tiles[index],
                                         target);
  });
}

const KernelRegistration reproject_form(kernel::reproject, reproject);

}  // namespace
}  // namespace teravox::cpu
#endif
