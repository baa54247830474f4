// What some rays collected in some part of the cube.
#pragma once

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

/// Holds covered rays only, so those are all that travel between ranks.
class SubFrame {
 public:
  SubFrame() = default;
  /// The values are left unset.
  SubFrame(RenderMode mode, Index first_row, const std::vector<Range>& columns);

  /// Room for the rays of `rows` that may sample `part`.
  static SubFrame covering(RenderMode mode, const Lattice& lattice, const Box& part, Range rows);
  /// Room for every ray that any of these holds.
  static SubFrame covering(const std::vector<SubFrame>& layers);

  [[nodiscard]] RenderMode mode() const { return mode_; }
  [[nodiscard]] Range rows() const { return {first_row_, first_row_ + std::ssize(layout_)}; }
  /// The hull of the rows' columns.
  [[nodiscard]] Range columns(Range rows) const;
  /// Empty outside rows().
  [[nodiscard]] FrameRow row(Index row) const {
    return rows().contains(row) ? layout_[row - first_row_] : FrameRow{};
  }
  [[nodiscard]] const std::vector<FrameRow>& layout() const { return layout_; }
  [[nodiscard]] RawVector<float>& values() { return values_; }
  [[nodiscard]] const RawVector<float>& values() const { return values_; }

  /// One channel of a row's covered rays.
  [[nodiscard]] float* channel(Index row, int channel) {
    return values_.data() + start(row, channel);
  }
  [[nodiscard]] const float* channel(Index row, int channel) const {
    return values_.data() + start(row, channel);
  }
  /// Any ray, covered or not.
  [[nodiscard]] float at(Index row, Index column, int channel) const;

  /// A copy of some rows.
  [[nodiscard]] SubFrame cut(Range rows) const;

  void fields(auto& archive) { archive(mode_, first_row_, layout_, values_); }

 private:
  [[nodiscard]] Index start(Index row, int channel) const {
    const FrameRow place = this->row(row);
    return place.index_of(channel, place.columns.begin);
  }

  RenderMode mode_ = RenderMode::maximum;
  Index first_row_ = 0;
  std::vector<FrameRow> layout_;
  RawVector<float> values_;
};

}  // namespace teravox
