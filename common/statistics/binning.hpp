// Histogram bins that agree exactly with numpy.histogram on float64 data, yet are found in float32.
#pragma once

#include <vector>

#include "common/base/host_device.hpp"

namespace teravox {

/// Finds a value's slot: 0 is below the range, 1 to `bins` are the bins, and `bins` + 1 is above.
struct BinFinder {
  int bins = 0;
  /// The estimate (value - origin) * scale + offset is a fractional slot number. It is off by less
  /// than `doubt`, so only an estimate that close to an integer needs the thresholds.
  float origin = 0;
  float scale = 0;
  float offset = 0;
  float doubt = 1;

  [[nodiscard]] TERAVOX_HOST_DEVICE int slots() const { return bins + 2; }

  /// Says whether an estimate is always within one slot of the truth.
  [[nodiscard]] TERAVOX_HOST_DEVICE bool can_estimate() const { return doubt < 0.25F; }

  /// `thresholds[s]` is the least float in slot s or beyond. The value must not be blank.
  [[nodiscard]] TERAVOX_HOST_DEVICE int slot_of(float value, const float* thresholds) const {
    if (can_estimate()) return slot_near_estimate(value, thresholds);
    int first = 0;
    int last = bins + 1;
    while (first < last) {
      const int middle = (first + last + 1) / 2;
      if (value >= thresholds[middle]) {
        first = middle;
      } else {
        last = middle - 1;
      }
    }
    return first;
  }

  /// Works like slot_of(), but may be called only if can_estimate() is true.
  [[nodiscard]] TERAVOX_HOST_DEVICE int slot_near_estimate(float value,
                                                           const float* thresholds) const {
    const float estimate =
        clamped((value - origin) * scale + offset, 0.5F, static_cast<float>(bins) + 1.5F);
    const auto first = static_cast<int>(estimate - doubt);
    const auto last = static_cast<int>(estimate + doubt);
    return first < last && value >= thresholds[last] ? last : first;
  }
};

struct Binning {
  BinFinder finder;
  std::vector<float> thresholds;
};

/// Returns the `bins` + 1 edges that numpy.linspace gives from `low` to `high`.
std::vector<double> bin_edges(double low, double high, int bins);

/// Each bin holds its lower edge, and the last also its upper one.
Binning make_binning(const std::vector<double>& even_edges);

}  // namespace teravox
