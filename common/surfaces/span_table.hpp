// Counts the mesh cells and edges that span each level, to estimate any isosurface's triangles.
#pragma once

#include <array>

#include <cmath>
#include "common/base/host_device.hpp"
#include "common/statistics/counts.hpp"

namespace teravox {

/// Gives each level a place on a scale, whose steps are 1/128 of `unit` near the centre and 1/128
/// of an octave further out.
struct LevelScale {
  static constexpr int bins = 4096;

  float center = 0;
  float unit = 1;

  /// Returns a place from 0 to `bins`. It falls as the value rises, so that a bin includes its
  /// highest value, just as the voxels that are not above a level include those equal to it.
  [[nodiscard]] TERAVOX_HOST_DEVICE float place_of(float value) const {
    const float distance = value - center;
    const std::int32_t steps =
        same_bits<std::int32_t>(fabsf(distance) + unit) - same_bits<std::int32_t>(unit);
    return bins / 2.0F -
           copysignf(static_cast<float>(lesser(steps, (bins / 2 - 1) << 16)) / 65536, distance);
  }
};

/// Holds histograms of five places per mesh cell: its least and greatest corner, the lower and
/// higher end of one edge, and the least corner of one face. It omits cells with a blank corner.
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
