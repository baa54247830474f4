// Runs the passes of a PlaneFilter down a tile, a band of rows at a time. Each pass keeps only the
// rows that it still needs, so that all of them stay in cache and no row is filtered twice.

#include <cstring>
#include <vector>

#include "common/base/raw_vector.hpp"
#include "kernels/cpu/tap_groups.hpp"

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {

class FilterPipeline {
 public:
  FilterPipeline(const PlaneFilter& filter, const Box& tile)
      : rows_(tile.along(y_axis)),
        reach_(filter.reach()),
        margin_(padded_to_lines(reach_.x + 2 * chains + lanes)),
        pitch_((padded_to_lines(margin_ + tile.shape().x + reach_.x +
                                greater(strip, 5 * Index{chains})) /
                    16 |
                1) *
               16),
        band_(chains * greater<Index>(4, reach_.y / 64)) {
    Voxel later = reach_;
    Index size = pitch_;
    for (const PlaneFilter::Pass& pass : filter.passes) {
      later = later - pass.reach;
      Stage& stage = stages_.emplace_back();
      stage.taps = TapGroups::of(pass, lanes, pitch_);
      stage.first = size;
      stage.reach = pass.reach.y;
      stage.later = later;
      size += (band_ + 2 * stage.reach) * pitch_;
    }
    stages_.emplace_back().first = size;
    buffer_.assign(static_cast<std::size_t>(size + (band_ + 1) * pitch_), 0);
  }

  /// Calls `ends.read(y, row)` for each row that the tile needs, and `ends.write(y, row)` for each
  /// of its own. Rows start at the tile's first column. It gives up if read() returns false.
  /// Only the columns in `ends.wanted(rows)` need be right. `ends.source(y)` points to where row y
  /// will be read from, so that the memory can fetch it while the processor is busy.
  template <class Ends>
  bool run(Ends& ends) {
    for (Index top = rows_.begin - 2 * reach_.y; top < rows_.end; top += band_) {
      for (Index y = top + reach_.y; y < lesser(top + band_, rows_.end) + reach_.y; ++y) {
        if (!ends.read(y, new_row(stages_.front(), y - top - reach_.y))) return false;
      }
      const float* const upcoming = ends.source(top + band_ + reach_.y);
      const Index stride = ends.source(top + 1) - ends.source(top);
      for (std::size_t index = 0; index + 1 < stages_.size(); ++index) {
        const Stage& stage = stages_[index];
        advance(stage, stages_[index + 1], top, ends.wanted({top, top + band_ + 2 * stage.later.y}),
                index + 2 == stages_.size() ? upcoming : nullptr, stride);
      }
      for (Index y = greater(top, rows_.begin); y < lesser(top + band_, rows_.end); ++y)
        ends.write(y, new_row(stages_.back(), y - top));
    }
    return true;
  }

 private:
  static constexpr int chains = TapGroups::chains;
  static constexpr Index strip = chains * lanes;
  static constexpr Index per_line = 16 / lanes;

  /// A stage holds the input of one pass. The last holds only the result.
  struct Stage {
    TapGroups taps;
    Index first = 0;
    Index reach = 0;
    Voxel later;  ///< Later passes reach this far, so its output runs ahead of the result.
  };

  float* new_row(const Stage& stage, Index row) {
    return &buffer_[stage.first + (2 * stage.reach + row) * pitch_ + margin_];
  }

  void advance(const Stage& stage, const Stage& next, Index top, Range wanted,
               const float* upcoming, Index stride) {
    const Range rows =
        overlap(Range{0, band_}, {rows_.begin - 2 * stage.later.y - top, rows_.end - top});
    const Voxel step = stage.taps.step;
    const Index height = step.y == 0 ? 1 : chains;
    // Chains that slant must start beyond the columns, to cover them in every row.
    const Index slant = step.y * step.x * (chains - 1);
    const Index first =
        floor_div(wanted.begin - stage.later.x - greater<Index>(0, slant), lanes) * lanes;
    const Index end = wanted.empty() || rows.empty()
                          ? first
                          : wanted.end + stage.later.x + greater<Index>(0, -slant);
    for (Index row = rows.begin / height * height; row < rows.end; row += height) {
      for (Index x = first; x < end; x += strip / height) {
        // A cache line may hold several vectors, which take turns to fetch a part of the rows.
        for (Index chain = x / lanes & (per_line - 1); upcoming != nullptr && chain < chains;
             chain += per_line)
          __builtin_prefetch(upcoming + (row + chain * step.y) * stride + x + chain * step.x, 0, 2);
        sum_taps(stage.taps, step.y * pitch_ + step.x, new_row(stage, row - stage.reach) + x,
                 new_row(next, row) + x);
      }
    }
    std::memmove(&buffer_[stage.first], &buffer_[stage.first + band_ * pitch_],
                 static_cast<std::size_t>(2 * stage.reach * pitch_) * sizeof(float));
  }

  /// Left alone, GCC loads a vector again for each multiplication.
  static HWY_INLINE Floats load_once(const float* values) {
    Floats vector = load(values);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
    asm("" : "+v"(vector.raw));
#endif
    return vector;
  }

  template <int Count>
  static HWY_INLINE void add_groups(const TapGroups& taps, const float* source, Index step,
                                    Registers<Floats, chains>& sums) {
    for (const TapGroups::Group& group : taps.groups[Count - 1]) {
      Registers<Floats, Count> weights;
      TERAVOX_UNROLLED
      for (int tap = 0; tap < Count; ++tap) weights[tap] = all(group.weights[tap]);
      TERAVOX_UNROLLED
      for (int place = 0; place < chains + Count - 1; ++place) {
        const Floats value = load_once(source + group.offset + place * step);
        TERAVOX_UNROLLED
        for (int tap = 0; tap < Count; ++tap) {
          if (place >= tap && place - tap < chains)
            sums[place - tap] = mul_add(weights[tap], value, sums[place - tap]);
        }
      }
    }
  }

  static HWY_INLINE void sum_taps(const TapGroups& taps, Index step, const float* source,
                                  float* result) {
    Registers<Floats, chains> sums;
    TERAVOX_UNROLLED
    for (int chain = 0; chain < chains; ++chain) sums[chain] = all(0);
    add_groups<4>(taps, source, step, sums);
    add_groups<3>(taps, source, step, sums);
    add_groups<2>(taps, source, step, sums);
    add_groups<1>(taps, source, step, sums);
    TERAVOX_UNROLLED
    for (int chain = 0; chain < chains; ++chain) store(sums[chain], result + chain * step);
  }

  Range rows_;
  Voxel reach_;
  Index margin_;
  Index pitch_;
  Index band_;
  std::vector<Stage> stages_;
  RawVector<float> buffer_;
};

}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
