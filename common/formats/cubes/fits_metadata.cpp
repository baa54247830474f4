#include "common/formats/cubes/fits_metadata.hpp"

#include "common/astro/spectral.hpp"
#include "common/astro/times.hpp"
#include "common/base/text.hpp"
#include "common/formats/cubes/fits_beams.hpp"

namespace teravox {
namespace {

/// Teravox's channel maps and moment maps say where in the band they lie.
std::optional<double> image_frequency_hz(const HeaderCards& header, const Wcs& wcs) {
  const std::string type = header.text("SPECTYPE");
  const std::optional<double> value = header.number("SPECVAL");
  if (!value || spectral_unit(type) == nullptr ||
      (is_relative_to_rest(type) && !wcs.rest_frequency_hz()))
    return std::nullopt;
  return convert_spectral(*value, type, "FREQ", wcs.rest_frequency_hz());
}

/// An axis of the -TAB kind names its table and columns in PSi_0 to PSi_2.
std::optional<LookupTable> lookup_table(FitsFile& file, int axis) {
  const HeaderCards& cards = file.coordinates().cards;
  const auto named = [&](const char* suffix) { return cards.text(axis_key("PS", axis) + suffix); };
  const double version = cards.number(axis_key("PV", axis) + "_1").value_or(1);
  FitsHandle& fits = file.fits();
  if (named("_0").empty() ||
      !fits.move_to(named("_0"), static_cast<int>(clamped(version, 1.0, 1e9))))
    return std::nullopt;
  const auto coordinates = fits.array(named("_1"));
  const auto index = named("_2").empty() ? FitsHandle::Array{} : fits.array(named("_2"));
  if (!coordinates || !index) return std::nullopt;
  return LookupTable{coordinates->shape, coordinates->values, index->values};
}

}  // namespace

CubeMetadata metadata_of_axes(WorldAxes axes, const HeaderCards& header) {
  axes.given =
      header.only([](std::string_view key) { return key != "COMMENT" && key != "HISTORY"; });
  if (axes.coordinates.is_from_miriad) axes.given.add_history("MIRIAD");
  date_the_step(axes);
  CubeMetadata cube;
  cube.box = cube.grid = {{}, axes.map.shape()};
  cube.unit = header.text("BUNIT");
  for (const char* key : {"OBJECT", "TELESCOP", "INSTRUME", "OBSERVER", "BTYPE"}) {
    if (!header.text(key).empty()) cube.observation.set_long_text(key, header.text(key));
  }
  for (int axis = 0; axis < std::ssize(axes.map.planes); ++axis) {
    const HeaderCards& cards = axes.coordinates.cards;
    if (kind_of_axis(cards, axis) == AxisKind::stokes)
      cube.observation.set_text("STOKES", stokes_name(cards, axis, axes.map.planes[axis]));
  }
  cube.set_coordinates(std::make_shared<WorldAxes>(std::move(axes)), {});
  cube.image_frequency_hz = image_frequency_hz(header, *cube.wcs);
  return cube;
}

CubeMetadata read_metadata(FitsFile& file) {
  WorldAxes axes{file.coordinates(), file.axes()};
  for (int axis = 0; axis < most_axes; ++axis) {
    if (auto table = lookup_table(file, axis)) axes.tables[axis] = std::move(*table);
  }
  CubeMetadata cube = metadata_of_axes(std::move(axes), file.described());
  cube.name = file.name();
  cube.warnings = file.warnings();
  cube.file_header = std::make_shared<HeaderCards>(file.header());
  cube.beams = read_beams(file);
  return cube;
}

}  // namespace teravox
