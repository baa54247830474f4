// The correlation of the noise between the pixels of a channel.
#pragma once

#include <cmath>

#include "common/geometry/box.hpp"

namespace teravox {

/// The correlation is exp(-(xx dx² + 2 xy dx dy + yy dy²)). By default pixels are independent.
struct SkyCorrelation {
  /// The correlation is taken as 0 where the exponent is beyond this, which loses 0.03% of its sum.
  static constexpr double most_exponent = 8;

  double xx = 2 * most_exponent;
  double xy = 0;
  double yy = 2 * most_exponent;

  [[nodiscard]] double at(Index dx, Index dy) const {
    const auto x = static_cast<double>(dx);
    const auto y = static_cast<double>(dy);
    const double exponent = xx * x * x + 2 * xy * x * y + yy * y * y;
    return exponent > most_exponent ? 0 : std::exp(-exponent);
  }
  /// Returns the greatest steps along x and y at which it is not 0.
  [[nodiscard]] Voxel reach() const {
    const auto along = [&](double other) {
      return static_cast<Index>(
          lesser(1e9, std::sqrt(most_exponent * other / (xx * yy - xy * xy))));
    };
    return {along(yy), along(xx), 0};
  }
  friend bool operator==(const SkyCorrelation&, const SkyCorrelation&) = default;
};

/// Sums the covariances of pairs of pixels, without and with the pixels' weights.
struct PairSum {
  double plain = 0;
  double weighted = 0;

  TERAVOX_HOST_DEVICE void merge(const PairSum& other) {
    plain += other.plain;
    weighted += other.weighted;
  }
};

}  // namespace teravox
