// Sub-frames, which hold what a frame's rays collected in one part of the cube.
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

/// Returns the value of a channel for a ray that has met nothing.
TERAVOX_HOST_DEVICE constexpr float empty_ray(RenderMode mode, int channel) {
  if (mode == RenderMode::maximum) return -infinity;
  return channel == transmittance_channel ? 1.0F : 0.0F;
}

/// Locates the rays that a sub-frame covers in one row. Their channels follow from `offset` on.
struct FrameRow {
  Range columns;
  Index offset = 0;

  [[nodiscard]] TERAVOX_HOST_DEVICE Index index_of(int channel, Index column) const {
    return offset + channel * columns.size() + column - columns.begin;
  }
};

/// A screen cell is a block of rays that is reduced to one value, about a pixel wide or less. It
/// has more than one ray only when the view is zoomed out.
struct ScreenCellSize {
  Index columns = 1;
  Index rows = 1;

  [[nodiscard]] TERAVOX_HOST_DEVICE Index rays() const { return columns * rows; }
};

/// Returns the screen cells that hold these rays.
constexpr Range cells_of(Range rays, Index per_cell) {
  return rays.empty() ? Range{} : Range{rays.begin / per_cell, ceil_div(rays.end, per_cell)};
}

/// Says which rays a sub-frame covers, and where their values lie in one array.
class FrameLayout {
 public:
  FrameLayout() = default;
  FrameLayout(RenderMode mode, Index first_row, const std::vector<Range>& columns);

  /// Lays out the rays of `rows` that may sample `part`.
  static FrameLayout covering(RenderMode mode, const Lattice& lattice, const Box& part, Range rows);
  /// Returns the layout of the bundles of this size that hold these rays.
  [[nodiscard]] FrameLayout bundled(ScreenCellSize bundle) const;

  [[nodiscard]] RenderMode mode() const { return mode_; }
  [[nodiscard]] Range rows() const { return {first_row_, first_row_ + std::ssize(layout_)}; }
  /// Returns the smallest range that holds the columns of all these rows.
  [[nodiscard]] Range columns(Range rows) const;
  /// Returns an empty row outside rows().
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

  /// Allocates a sub-frame with room for every ray that any of these holds.
  static SubFrame covering(const std::vector<SubFrame>& images);

  [[nodiscard]] std::span<float> values() const {
    return {values_.get(), static_cast<std::size_t>(value_count())};
  }
  /// Returns one channel of a row's covered rays.
  [[nodiscard]] float* channel(Index row, int channel) const {
    const FrameRow place = this->row(row);
    return values_.get() + place.index_of(channel, place.columns.begin);
  }
  /// Returns a channel of any ray. One that is not covered gives empty_ray().
  [[nodiscard]] float at(Index row, Index column, int channel) const;

  [[nodiscard]] SubFrame cut(Range rows) const;

 private:
  std::shared_ptr<float> values_;
};

}  // namespace teravox
