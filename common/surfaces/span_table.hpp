// How many cells and edges span each level, from which the triangles of any isosurface follow.
#pragma once

#include <array>

#include <cmath>
#include "common/base/host_device.hpp"
#include "common/statistics/counts.hpp"

namespace teravox {

/// Numbers the levels: in steps of 1/128 of a unit near the centre, and of 1/128 of an octave
/// beyond.
struct LevelScale {
  static constexpr int bins = 4096;

  float center = 0;
  float unit = 1;

  /// From 0 to `bins`. It falls as the value rises, so that a bin holds its highest value, as the
  /// voxels that are not above a level include those at it.
  [[nodiscard]] TERAVOX_HOST_DEVICE float place_of(float value) const {
    const float distance = value - center;
    const std::int32_t steps =
        same_bits<std::int32_t>(fabsf(distance) + unit) - same_bits<std::int32_t>(unit);
    return bins / 2.0F -
           copysignf(static_cast<float>(lesser(steps, (bins / 2 - 1) << 16)) / 65536, distance);
  }
};

/// Histograms of the places of each cell's least and greatest corner, of the lower and the higher
/// end of one edge of it, and of the least corner of one face. Cells with a blank corner are left
/// out.
struct SpanTable {
  static constexpr Index kinds = 5;

  std::array<Counts, kinds> histograms;

  void merge(const SpanTable& other) {
    for (std::size_t index = 0; index < histograms.size(); ++index)
      histograms.at(index).merge(other.histograms.at(index));
  }

  [[nodiscard]] Index triangles_at(float level, LevelScale scale) const;
};

}  // namespace teravox
