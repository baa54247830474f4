// Averages blocks of voxels. Old rows are added up in a line that stays in cache, and the line is
// then divided into bins.

#include "common/base/raw_vector.hpp"
#include "common/host/thread_pool.hpp"
#include "kernels/api/processing.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/average.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/lanes.inl.hpp"

#include "kernels/cpu/doubles.inl.hpp"

#include "kernels/cpu/lanewise.inl.hpp"

#include "kernels/cpu/row_writing.inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {
namespace {

struct Means {
  const float* sums;
  const float* weights;
  const float* decisive;

  [[nodiscard]] HWY_INLINE Floats at(Index x) const {
    const Mask is_known = both(load(weights + x) > all(0), not_blank(load(decisive + x)));
    return choose(is_known, finite_or_blank(load(sums + x) / load(weights + x)), all(blank));
  }
};

class RowAverager {
 public:
  RowAverager(const VoxelView& view, Range columns, const Averaging& averaging)
      : view_(view),
        averaging_(averaging),
        columns_(columns),
        length_(lesser(columns.size() * averaging.bin.x,
                       averaging.end.x - averaging.corner.x - columns.begin * averaging.bin.x)),
        pitch_(padded_to_lines(length_) + 16),
        line_(static_cast<std::size_t>(2 * pitch_), 0.0F),
        totals_(static_cast<std::size_t>(2 * columns.size())) {}

  void average(Index y, Index z, float* target) {
    const Averaging::Channel& channel = averaging_.channels[z];
    const Voxel bin = averaging_.bin;
    const Voxel first{averaging_.corner.x + columns_.begin * bin.x, averaging_.corner.y + y * bin.y,
                      0};
    const Index height = lesser(bin.y, averaging_.end.y - first.y);
    const Index rows = channel.sources.size() * height;
    if (rows == 0) return static_cast<void>(std::fill_n(target, columns_.size(), blank));
    // Sums of more rows than this go on in double precision.
    constexpr Index most_rows = 32;
    const bool has_totals = bin.x > 1 || rows > most_rows;
    if (has_totals) std::ranges::fill(totals_, 0);
    for (Index row = 0; row < rows; ++row) {
      const Index source = row / height;
      add_row(view_.at(first + Voxel{0, row % height, channel.sources.begin + source}),
              averaging_.taps[channel.first_tap + source], row % most_rows > 0);
      if (has_totals && (row + 1 == rows || (row + 1) % most_rows == 0)) add_line_to_totals();
    }
    for (Index x = 0; has_totals && x < columns_.size(); ++x) {
      const double mean = totals_[2 * x] / totals_[2 * x + 1];
      line_[x] = std::abs(mean) <= FLT_MAX ? static_cast<float>(mean) : blank;
      line_[pitch_ + x] = 1;
    }
    const float* const decisive = channel.decisive == Averaging::none
                                      ? line_.data()
                                      : view_.at(first + Voxel{0, 0, channel.decisive});
    write_row(Means{line_.data(), &line_[pitch_], decisive}, columns_.size(), target);
  }

 private:
  void add_row(const float* values, Averaging::Tap tap, bool keeps_line) {
    const Mask keeps = first_lanes(keeps_line ? lanes : 0);
    const Mask spreads = first_lanes(averaging_.spreads_blanks ? lanes : 0);
    float* const sums = line_.data();
    float* const weights = sums + pitch_;
    for (Index x = 0, length = length_; x < length; x += lanes) {
      const Floats value = stream(values + x);
      store(mul_add(all(tap.scaled), or_zero(either(spreads, not_blank(value)), value),
                    or_zero(keeps, load(sums + x))),
            sums + x);
      store(or_zero(not_blank(value), all(tap.weight)) + or_zero(keeps, load(weights + x)),
            weights + x);
    }
  }

  void add_line_to_totals() {
    const float* column = line_.data();
    for (Index x = 0; x < columns_.size(); ++x) {
      double sum = 0;
      double weight = 0;
      const Index width = lesser(averaging_.bin.x, length_ - x * averaging_.bin.x);
      for (Index inner = 0; inner < width; ++inner, ++column) {
        sum += column[0];
        weight += column[pitch_];
      }
      totals_[2 * x] += sum;
      totals_[2 * x + 1] += weight;
    }
  }

  const VoxelView& view_;
  const Averaging& averaging_;
  Range columns_;
  Index length_;
  Index pitch_;
  RawVector<float> line_;  ///< These are the sums of values, and then those of weights.
  std::vector<double> totals_;
};

void average_tile(const VoxelView& view, const Box& tile, const Averaging& averaging,
                  const VoxelTarget& target) {
  RowAverager averager(view, tile.along(x_axis), averaging);
  for (Index z = tile.begin.z; z < tile.end.z; ++z) {
    for (Index y = tile.begin.y; y < tile.end.y; ++y)
      averager.average(y, z, target.at({tile.begin.x, y, z}));
  }
  hwy::FlushStream();
}

}  // namespace
}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace teravox::cpu {
namespace {

HWY_EXPORT(average_tile);

void average(ThreadPool& pool, const VoxelView& view, const Box& chunk, const Averaging& averaging,
             const VoxelTarget& target) {
  // An old channel that two new ones share is still in the cache for the second.
  const Voxel shape = chunk.shape();
  const Index width = lesser(shape.x, ceil_div(2048, averaging.bin.x));
  const std::vector<Box> tiles = cut_into_tiles(
      chunk, {width, ceil_div(16384, width * averaging.bin.x * averaging.bin.y), 32});
  pool.for_each(std::ssize(tiles), [&](Index index, int /*worker*/) {
    HWY_DYNAMIC_DISPATCH(average_tile)(view, tiles[index], averaging, target);
  });
}

const KernelRegistration average_form(kernel::average, average);

}  // namespace
}  // namespace teravox::cpu
#endif
