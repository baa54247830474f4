#include "common/astro/beam.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

namespace teravox {
std::optional<Beam> Beams::typical_of(Range channels) const {
  if (per_channel.empty()) return typical;
  std::vector<Beam> valid;
  std::copy_if(per_channel.begin() + channels.begin, per_channel.begin() + channels.end,
               std::back_inserter(valid), std::mem_fn(&Beam::is_valid));
  if (valid.empty()) return std::nullopt;
  std::ranges::stable_sort(valid, {}, &Beam::area_square_deg);
  return valid[valid.size() / 2];
}

double Beam::area_square_deg() const {
  return std::numbers::pi * major_deg * minor_deg / (4 * std::numbers::ln2);
}

Covariance Beam::covariance() const {
  const double east = std::sin(position_angle_deg * radians_per_degree);
  const double north = std::cos(position_angle_deg * radians_per_degree);
  return Covariance::along(major_deg * east, major_deg * north) +
         Covariance::along(minor_deg * north, -minor_deg * east);
}

Beam Beam::of(const Covariance& covariance, double near_deg) {
  const double angle =
      std::atan2(2 * covariance.xy, covariance.yy - covariance.xx) / 2 / radians_per_degree;
  const bool is_round = covariance.minor() >= (1 - 2e-12) * covariance.major();
  return {std::sqrt(covariance.major()), std::sqrt(covariance.minor()),
          near_deg + (is_round ? 0 : std::remainder(angle - near_deg, 180))};
}

Beam Beam::blurred(const std::array<SkyPosition, 2>& blur) const {
  Covariance sum = covariance();
  for (const SkyPosition axis : blur)
    sum = sum + Covariance::along(axis.longitude_deg, axis.latitude_deg);
  return of(sum, position_angle_deg);
}

}  // namespace teravox
