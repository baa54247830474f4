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

Beam Beam::blurred(const std::array<SkyPosition, 2>& blur) const {
  // Convolving Gaussians adds their covariances.
  const double east = std::sin(position_angle_deg * radians_per_degree);
  const double north = std::cos(position_angle_deg * radians_per_degree);
  double east_east = 0;
  double east_north = 0;
  double north_north = 0;
  for (const SkyPosition axis :
       {SkyPosition{major_deg * east, major_deg * north},
        SkyPosition{minor_deg * north, -minor_deg * east}, blur[0], blur[1]}) {
    east_east += axis.longitude_deg * axis.longitude_deg;
    east_north += axis.longitude_deg * axis.latitude_deg;
    north_north += axis.latitude_deg * axis.latitude_deg;
  }
  const double mean = (east_east + north_north) / 2;
  const double difference = std::hypot((north_north - east_east) / 2, east_north);
  const double angle = std::atan2(2 * east_north, north_north - east_east) / 2 / radians_per_degree;
  // Of the two names of one direction, take the one nearer to the old.
  const double turn =
      difference > 1e-12 * mean ? std::remainder(angle - position_angle_deg, 180) : 0;
  return {std::sqrt(mean + difference), std::sqrt(mean - difference), position_angle_deg + turn};
}

}  // namespace teravox
