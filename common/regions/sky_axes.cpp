#include "common/regions/sky_axes.hpp"

#include <cmath>

namespace teravox {

Point direction_of(SkyPosition position) {
  const double longitude = position.longitude_deg * radians_per_degree;
  const double latitude = position.latitude_deg * radians_per_degree;
  return {std::cos(latitude) * std::cos(longitude), std::cos(latitude) * std::sin(longitude),
          std::sin(latitude)};
}

SkyPosition position_of(Point direction) {
  const double longitude = std::atan2(direction.y, direction.x) / radians_per_degree;
  return {longitude < 0 ? longitude + 360 : longitude,
          std::atan2(direction.z, std::hypot(direction.x, direction.y)) / radians_per_degree};
}

double angle_between(Point a, Point b) {
  const Point normal = cross(a, b);
  return std::atan2(std::sqrt(dot(normal, normal)), dot(a, b));
}

SkyAxes SkyAxes::toward(Point centre, Point other) {
  const Point normal = cross(other - centre, centre);
  const Point second = 1 / greater(std::sqrt(dot(normal, normal)), 1e-300) * normal;
  return {centre, cross(centre, second), second};
}

SkyAxes SkyAxes::turned(SkyPosition centre, double angle_deg, const FrameChange& change) {
  const Point west = direction_of({centre.longitude_deg - 90, 0});
  const SkyAxes upright{direction_of(centre), west, cross(west, direction_of(centre))};
  constexpr double step_deg = 0.01;
  const double angle = angle_deg * radians_per_degree;
  const Point ahead = upright.offset_by(step_deg * std::cos(angle), step_deg * std::sin(angle));
  return toward(direction_of(change(centre)), direction_of(change(position_of(ahead))));
}

Point SkyAxes::offset_by(double first_deg, double second_deg) const {
  const double length_deg = std::hypot(first_deg, second_deg);
  if (length_deg == 0) return centre;
  const double arc = length_deg * radians_per_degree;
  return std::cos(arc) * centre +
         std::sin(arc) / length_deg * (first_deg * first + second_deg * second);
}

}  // namespace teravox
