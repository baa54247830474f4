// Runs the passes of a PlaneFilter down a tile, a band of rows at a time. Each pass keeps only the
// rows that it still needs, so that all of them stay in cache and no row is filtered twice.

#include <cstring>
#include <vector>

#include "common/base/raw_vector.hpp"
#include "common/processing/convolution.hpp"

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {

class FilterPipeline {
 public:
  FilterPipeline(const PlaneFilter& filter, const Box& tile)
      : rows_(tile.along(y_axis)),
        reach_(filter.reach()),
        margin_(padded_to_lines(reach_.x) + 16),
        pitch_((padded_to_lines(2 * margin_ + tile.shape().x + strip) / 16 | 1) * 16),
        band_(greater<Index>(32, reach_.y / 8)) {
    Voxel later = reach_;
    Index size = pitch_;
    for (const PlaneFilter::Pass& pass : filter.passes) {
      later = later - pass.reach;
      Stage& stage = stages_.emplace_back();
      for (const PlaneFilter::Tap& tap : pass.taps)
        stage.taps.push_back({static_cast<int>(tap.y * pitch_ + tap.x), tap.weight});
      stage.first = size;
      stage.reach = pass.reach.y;
      stage.lead = later.y;
      stage.columns = {-ceil_div(later.x, lanes) * lanes, tile.shape().x + later.x};
      size += (band_ + 2 * stage.reach) * pitch_;
    }
    stages_.emplace_back().first = size;
    buffer_.assign(static_cast<std::size_t>(size + (band_ + 1) * pitch_), 0);
  }

  /// Calls `ends.read(y, row)` for each row that the tile needs, and `ends.write(y, row)` for each
  /// of its own. Rows start at the tile's first column. It gives up if read() returns false.
  template <class Ends>
  bool run(Ends& ends) {
    for (Index top = rows_.begin - 2 * reach_.y; top < rows_.end; top += band_) {
      for (Index y = top + reach_.y; y < lesser(top + band_, rows_.end) + reach_.y; ++y) {
        if (!ends.read(y, new_row(stages_.front(), y - top - reach_.y))) return false;
      }
      for (std::size_t index = 0; index + 1 < stages_.size(); ++index)
        advance(stages_[index], stages_[index + 1], top);
      for (Index y = greater(top, rows_.begin); y < lesser(top + band_, rows_.end); ++y)
        ends.write(y, new_row(stages_.back(), y - top));
    }
    return true;
  }

 private:
  /// Enough independent sums to hide the latency of a multiply-add.
  static constexpr int chains = 8;
  static constexpr Index strip = chains * lanes;

  struct Tap {
    int offset;
    float weight;
  };
  /// A stage holds the input of one pass. The last holds only the result.
  struct Stage {
    std::vector<Tap> taps;
    Index first = 0;
    Index reach = 0;
    Index lead = 0;  ///< Its output runs this many rows ahead of the result.
    Range columns;
  };

  float* new_row(const Stage& stage, Index row) {
    return &buffer_[stage.first + (2 * stage.reach + row) * pitch_ + margin_];
  }

  /// Goes down one strip at a time, so that the rows under the taps stay in the nearest cache.
  void advance(const Stage& stage, const Stage& next, Index top) {
    const Range rows = overlap(Range{0, band_}, {rows_.begin - 2 * stage.lead - top, rows_.end - top});
    for (Index x = stage.columns.begin; x < stage.columns.end; x += strip) {
      for (Index row = rows.begin; row < rows.end; ++row) {
        const float* const source = new_row(stage, row - stage.reach) + x;
        if (stage.columns.end - x <= strip / 2) {
          sum_taps<chains / 2>(stage.taps, source, new_row(next, row) + x);
        } else {
          sum_taps<chains>(stage.taps, source, new_row(next, row) + x);
        }
      }
    }
    std::memmove(&buffer_[stage.first], &buffer_[stage.first + band_ * pitch_],
                 static_cast<std::size_t>(2 * stage.reach * pitch_) * sizeof(float));
  }

  template <int Chains>
  static HWY_INLINE void sum_taps(const std::vector<Tap>& taps, const float* source,
                                  float* result) {
    Registers<Floats, Chains> sums;
    TERAVOX_UNROLLED
    for (int chain = 0; chain < Chains; ++chain) sums[chain] = all(0);
    for (const Tap& tap : taps) {
      const float* const values = source + tap.offset;
      const Floats weight = all(tap.weight);
      TERAVOX_UNROLLED
      for (int chain = 0; chain < Chains; ++chain)
        sums[chain] = mul_add(weight, load(values + chain * lanes), sums[chain]);
    }
    TERAVOX_UNROLLED
    for (int chain = 0; chain < Chains; ++chain) store(sums[chain], result + chain * lanes);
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
