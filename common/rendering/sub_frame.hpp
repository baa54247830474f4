// What some rays collected in some part of the cube.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "common/base/raw_vector.hpp"
#include "common/rendering/lattice.hpp"
#include "common/rendering/transfer_function.hpp"

namespace teravox {

/// A maximum has one channel. A colour has premultiplied red, green and blue, then transmittance.
inline constexpr int transmittance_channel = 3;
TERAVOX_HOST_DEVICE constexpr int channel_count(RenderMode mode) {
  return mode == RenderMode::maximum ? 1 : 4;
}

/// A channel of a ray that has met nothing.
TERAVOX_HOST_DEVICE constexpr float empty_ray(RenderMode mode, int channel) {
  if (mode == RenderMode::maximum) return -infinity;
  return channel == transmittance_channel ? 1.0F : 0.0F;
}

/// The covered rays of one row. Its channels follow each other from `offset` on.
struct FrameRow {
  Range columns;
  Index offset = 0;

  [[nodiscard]] TERAVOX_HOST_DEVICE Index index_of(int channel, Index column) const {
    return offset + channel * columns.size() + column - columns.begin;
  }
};

/// Zoomed out, a block of finished rays is reduced to one cell, of about a pixel or less.
struct ScreenCellSize {
  Index columns = 1;
  Index rows = 1;

  [[nodiscard]] TERAVOX_HOST_DEVICE Index rays() const { return columns * rows; }
};

/// The cells that hold some rays.
constexpr Range cells_of(Range rays, Index per_cell) {
  return rays.empty() ? Range{} : Range{rays.begin / per_cell, ceil_div(rays.end, per_cell)};
}

/// Which rays a sub-frame covers, and where their values lie in one array.
class FrameLayout {
 public:
  FrameLayout() = default;
  FrameLayout(RenderMode mode, Index first_row, const std::vector<Range>& columns);

  /// The rays of `rows` that may sample `part`.
  static FrameLayout covering(RenderMode mode, const Lattice& lattice, const Box& part, Range rows);
  /// The bundles of this size that hold these rays.
  [[nodiscard]] FrameLayout bundled(ScreenCellSize bundle) const;

  [[nodiscard]] RenderMode mode() const { return mode_; }
  [[nodiscard]] Range rows() const { return {first_row_, first_row_ + std::ssize(layout_)}; }
  /// The hull of the rows' columns.
  [[nodiscard]] Range columns(Range rows) const;
  /// Empty outside rows().
  [[nodiscard]] FrameRow row(Index row) const {
    return rows().contains(row) ? layout_[row - first_row_] : FrameRow{};
  }
  [[nodiscard]] const std::vector<FrameRow>& layout() const { return layout_; }
  [[nodiscard]] Index value_count() const { return value_count_; }

 private:
  RenderMode mode_ = RenderMode::maximum;
  Index first_row_ = 0;
  std::vector<FrameRow> layout_;
  Index value_count_ = 0;
};

/// Holds covered rays only, so those are all that travel between ranks. Copies share their values.
class SubFrame : public FrameLayout {
 public:
  SubFrame() = default;
  /// Without `values`, it allocates them and leaves them unset.
  explicit SubFrame(FrameLayout layout, std::shared_ptr<float> values = nullptr);

  /// Room for every ray that any of these holds.
  static SubFrame covering(const std::vector<SubFrame>& images);

  [[nodiscard]] std::span<float> values() const {
    return {values_.get(), static_cast<std::size_t>(value_count())};
  }
  /// One channel of a row's covered rays.
  [[nodiscard]] float* channel(Index row, int channel) const {
    const FrameRow place = this->row(row);
    return values_.get() + place.index_of(channel, place.columns.begin);
  }
  /// Any ray, covered or not.
  [[nodiscard]] float at(Index row, Index column, int channel) const;

  [[nodiscard]] SubFrame cut(Range rows) const;

 private:
  std::shared_ptr<float> values_;
};

}  // namespace teravox
