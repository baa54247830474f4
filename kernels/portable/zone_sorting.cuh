// Sorts a list of rows by zone of declination and then by right ascension.
#pragma once

#include <cmath>

#include "kernels/api/zones.hpp"
#include "kernels/portable/backend.cuh"

namespace teravox::TERAVOX_BACKEND {

/// CUDA's sin() would need local memory, for arguments far larger than these.
TERAVOX_HOST_DEVICE inline double sine(double degrees) {
#ifdef __CUDA_ARCH__
  return sinpi(degrees / 180);
#else
  const double angle = degrees * radians_per_degree;
  // For so small an angle the series' next term is under 1e-27 of the sum.
  const double square = angle * angle;
  return square < 1e-8 ? angle + angle * square * (square * (1.0 / 120) - 1.0 / 6) : sin(angle);
#endif
}

/// A row's key is its zone, and then its cell of right ascension.
struct Zones {
  static constexpr unsigned cell_bits = 20;
  static constexpr int cells = 1 << cell_bits;
  static constexpr Index most = 4095;
  /// Lower zones leave fewer rows to search, until a row has to look at several.
  static constexpr Index rows_per_zone = 128;

  double first_deg = 0;
  double per_deg = 1;
  int count = 1;

  [[nodiscard]] TERAVOX_HOST_DEVICE int zone_of(double dec_deg) const {
    return static_cast<int>(clamped((dec_deg - first_deg) * per_deg, 0.0, count - 1.0));
  }
  [[nodiscard]] TERAVOX_HOST_DEVICE static int cell_of(double ra_deg) {
    return lesser(cells - 1, static_cast<int>(ra_deg * (cells / 360.0)));
  }
  [[nodiscard]] TERAVOX_HOST_DEVICE static std::uint32_t key(int zone, int cell) {
    return static_cast<std::uint32_t>(zone) << cell_bits | static_cast<std::uint32_t>(cell);
  }
};

/// A little more than the radius, so that rounding cannot hide a pair.
TERAVOX_HOST_DEVICE inline double reach_of(const MatchRule& rule) {
  return rule.radius_deg * (1 + 1e-9) + 1e-12;
}

Zones zones_for(const ZoneMatch& request);

/// For each zone, how many cells a window reaches to either side: asin(sin r / cos dec).
std::vector<int> windows_for(const Zones& zones, double reach);

struct SortedRows {
  SortedRows(Resources& resources, std::span<const SkyRow> given, const Zones& zones);

  /// Returns the first row of each zone, and then the number of rows.
  DeviceArray<int> boundaries(Resources& resources, const Zones& zones);

  Index count;
  DeviceArray<std::uint32_t> keys;
  DeviceArray<SkyRow> rows;
};

}  // namespace teravox::TERAVOX_BACKEND
