#include "common/astro/cube_metadata.hpp"

#include "common/astro/wcs_cards.hpp"

namespace teravox {

void CubeMetadata::set_coordinates(std::shared_ptr<const WorldAxes> world_axes,
                                   const SpectralOverrides& given) {
  axes = std::move(world_axes);
  overrides = given;
  coordinate_warnings = axes->coordinates.warnings;
  wcs = std::make_shared<Wcs>(*axes, overrides, coordinate_warnings);
}

HeaderCards brightness_cards(const CubeMetadata& cube, Range channels) {
  HeaderCards cards;
  if (!cube.unit.empty()) cards.set_text("BUNIT", cube.unit);
  if (const auto beam = cube.beams.typical_of(channels)) {
    cards.set_number("BMAJ", beam->major_deg, "[deg]");
    cards.set_number("BMIN", beam->minor_deg, "[deg]");
    cards.set_number("BPA", beam->position_angle_deg, "[deg]");
  }
  cards.append(cube.observation);
  return cards;
}

}  // namespace teravox
