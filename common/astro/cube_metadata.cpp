#include "common/astro/cube_metadata.hpp"

#include "common/astro/wcs_cards.hpp"

namespace teravox {

CubeMetadata describe_cube(FitsFile& file, const SpectralOverrides& overrides) {
  CubeMetadata cube;
  cube.name = file.name();
  cube.hdu = file.hdu();
  cube.box = file.box();
  cube.grid = cube.box;
  cube.unit = file.header().text("BUNIT");
  cube.warnings = file.warnings();
  cube.coordinate_warnings = file.coordinates().warnings;
  cube.wcs = std::make_shared<Wcs>(file, overrides, cube.coordinate_warnings);
  cube.beams = read_beams(file, cube.coordinate_warnings);
  for (const char* key : {"OBJECT", "TELESCOP", "INSTRUME", "OBSERVER", "BTYPE"}) {
    if (!file.header().text(key).empty()) cube.observation.set_text(key, file.header().text(key));
  }
  for (int axis = 0; axis < std::ssize(file.axes().planes); ++axis) {
    const HeaderCards& cards = file.coordinates().cards;
    if (kind_of_axis(cards, axis) == AxisKind::stokes)
      cube.observation.set_text("STOKES", stokes_name(cards, axis, file.axes().planes[axis]));
  }
  return cube;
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
