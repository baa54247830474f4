// Count, mean, spread and extremes as one mergeable state.
#pragma once

#include <cmath>

#include "common/base/host_device.hpp"

namespace teravox {

/// Blanks count in none of these.
struct Summary {
  Index count = 0;
  double mean = 0;
  double m2 = 0;  ///< This sums the squared differences from the mean.
  float min = infinity;
  float max = -infinity;

  /// Takes the sums of (value - pivot) and of its square. A pivot taken from the data keeps the
  /// subtraction below from cancelling when the mean is far larger than the spread.
  TERAVOX_HOST_DEVICE static Summary from_sums(Index count, double pivot, double sum,
                                               double squares, float min, float max) {
    if (count == 0) return {};
    const double shift = sum / static_cast<double>(count);
    return {count, pivot + shift, greater(0.0, squares - sum * shift), min, max};
  }

  /// Uses the pairwise update of Chan, Golub and LeVeque.
  TERAVOX_HOST_DEVICE void merge(const Summary& other) {
    if (other.count == 0) return;
    const double step = other.mean - mean;
    const double share =
        static_cast<double>(other.count) / static_cast<double>(count + other.count);
    m2 += other.m2 + step * step * static_cast<double>(count) * share;
    mean += step * share;
    count += other.count;
    min = lesser(min, other.min);
    max = greater(max, other.max);
  }

  /// This is the population's standard deviation, not the sample's.
  [[nodiscard]] double standard_deviation() const {
    return std::sqrt(m2 / static_cast<double>(count));
  }
};

}  // namespace teravox
