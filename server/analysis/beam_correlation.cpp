#include "server/analysis/beam_correlation.hpp"

#include <cmath>
#include <numbers>

namespace teravox {
namespace {

SkyCorrelation correlation_of_beam(const Beam& beam, const std::array<SkyPosition, 2>& steps) {
  const double sine = std::sin(beam.position_angle_deg * radians_per_degree);
  const double cosine = std::cos(beam.position_angle_deg * radians_per_degree);
  const double scale = 2 * std::sqrt(std::numbers::ln2);
  const auto in_beams = [&](const SkyPosition& step) {
    const auto [east, north] = step;
    return Point{scale * (east * sine + north * cosine) / beam.major_deg,
                 scale * (east * cosine - north * sine) / beam.minor_deg, 0};
  };
  const Point x = in_beams(steps[0]);
  const Point y = in_beams(steps[1]);
  return {dot(x, x), dot(x, y), dot(y, y)};
}

/// Beams this alike give errors that agree to 0.1%.
bool are_alike(const SkyCorrelation& one, const SkyCorrelation& other) {
  constexpr double tolerance = 0.002;
  return std::abs(one.xx - other.xx) < tolerance * one.xx &&
         std::abs(one.yy - other.yy) < tolerance * one.yy &&
         std::abs(one.xy - other.xy) < tolerance * std::sqrt(one.xx * one.yy);
}

}  // namespace

bool has_beam_in_pixels(const CubeMetadata& cube) {
  return cube.beams.typical && cube.wcs->has_sky();
}

std::vector<SkyCorrelation> beam_correlations(const CubeMetadata& cube, Range channels) {
  std::vector<SkyCorrelation> all(static_cast<std::size_t>(channels.size()));
  if (!cube.beams.typical || !cube.wcs->has_sky()) return all;
  const std::array<SkyPosition, 2> steps = cube.wcs->pixel_steps();
  for (Index index = 0; index < channels.size(); ++index) {
    const SkyCorrelation own = correlation_of_beam(
        cube.beams.of_channel(channels.begin + index).value_or(*cube.beams.typical), steps);
    // Channels with equal correlations can share their work.
    all[index] = index > 0 && are_alike(own, all[index - 1]) ? all[index - 1] : own;
  }
  return all;
}

}  // namespace teravox
