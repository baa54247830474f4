#include "common/astro/cube_metadata.hpp"

#include "common/astro/wcs_cards.hpp"

namespace teravox {

void CubeMetadata::set_coordinates(std::shared_ptr<const WorldAxes> world_axes,
                                   const SpectralOverrides& given) {
  axes = std::move(world_axes);
  overrides = given;
  std::optional<WorldAxes> edited;
  if (const int axis = axes->map.file_axes[z_axis]; !given.unit.empty() && axis != AxisMap::none) {
    edited = *axes;
    edited->given.set_text(axis_key("CUNIT", axis), given.unit);
    edited->coordinates = standard_coordinates(edited->given);
  }
  const WorldAxes& used = edited ? *edited : *axes;
  coordinate_warnings = used.coordinates.warnings;
  if (!given.unit.empty() && !edited)
    coordinate_warnings.emplace_back("--spectral-unit is ignored, because there is no third axis");
  wcs = std::make_shared<Wcs>(used, overrides, coordinate_warnings);
}

HeaderCards brightness_cards(const CubeMetadata& cube, Range channels) {
  HeaderCards cards;
  if (!cube.unit.empty()) cards.set_long_text("BUNIT", cube.unit);
  if (const auto beam = cube.beams.typical_of(channels)) {
    cards.set_number("BMAJ", beam->major_deg, "[deg]");
    cards.set_number("BMIN", beam->minor_deg, "[deg]");
    cards.set_number("BPA", beam->position_angle_deg, "[deg]");
  }
  cards.append(cube.observation);
  return cards;
}

}  // namespace teravox
