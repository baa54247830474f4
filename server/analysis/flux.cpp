#include "server/analysis/flux.hpp"

#include <fmt/format.h>
#include <cmath>

#include "common/astro/brightness.hpp"

namespace teravox {

std::vector<double> janskys_per_value(Job& job, const CubeMetadata& cube, Range channels) {
  const BrightnessUnit unit(cube.unit);
  if (!unit.janskys) return {};
  if (unit.per_beam && (!cube.beams.typical || !cube.wcs->has_sky())) {
    job.warn(fmt::format("{} lacks a beam or a pixel size, so there is no flux in Jy", cube.name));
    return {};
  }
  std::vector<double> factors(static_cast<std::size_t>(channels.size()), *unit.janskys);
  for (Index z = channels.begin; z < channels.end && unit.per_beam; ++z) {
    const auto beam = cube.beams.of_channel(z);
    factors[z - channels.begin] *=
        beam ? cube.wcs->pixel_square_deg() / beam->area_square_deg() : std::nan("");
  }
  return factors;
}

}  // namespace teravox
