#include "server/cubes/overrides.hpp"

#include <algorithm>
#include <cmath>

#include "common/astro/spectral.hpp"
#include "common/astro/spectral_change.hpp"
#include "common/astro/units.hpp"
#include "common/base/error.hpp"
#include "common/base/text.hpp"

namespace teravox {
namespace {

double rest_value(double value) {
  if (value > 0 && std::isfinite(value)) return value;
  throw field_error("rest_freq", " must be a frequency or a wavelength above 0", Fault::usage);
}

void override_axis(const wire::CubeRef& reference, CubeMetadata& cube) {
  SpectralOverrides overrides = cube.overrides;
  if (reference.has_rest_frequency_hz())
    overrides.rest_frequency_hz = rest_value(reference.rest_frequency_hz());
  if (reference.native_velocity() == wire::CubeRef::RADIO) overrides.native_velocity = "VRAD";
  if (reference.native_velocity() == wire::CubeRef::OPTICAL) overrides.native_velocity = "VOPT";
  if (!reference.spectral_unit().empty()) {
    const std::optional<Unit> unit = parse_unit(reference.spectral_unit());
    if (!unit)
      throw field_error("spectral_unit",
                        ": '" + printable(reference.spectral_unit()) +
                            "' is not a unit such as km/s, MHz or Angstrom",
                        Fault::usage);
    overrides.unit = unit->name;
  }
  if (overrides != cube.overrides) cube.set_coordinates(cube.axes, overrides);
  if (!reference.has_rest_wavelength_m()) return;
  // Whether the wavelength is in air depends on the axis, which the other overrides may have
  // mended.
  overrides.rest_frequency_hz = rest_value(convert_spectral(
      rest_value(reference.rest_wavelength_m()),
      cube.wcs->spectral_type() == "AWAV" ? "AWAV" : "WAVE", "FREQ", std::nullopt));
  cube.set_coordinates(cube.axes, overrides);
}

void change_axis(const wire::CubeRef& reference, CubeMetadata& cube) {
  constexpr int most_changes = 64;
  if (reference.axis_changes_size() > most_changes)
    throw Error("a spectral axis may be changed 64 times at the most", Fault::usage);
  for (const wire::CubeRef::AxisChange& change : reference.axis_changes()) {
    if (change.has_rest_frequency_hz()) {
      SpectralOverrides overrides = cube.overrides;
      overrides.rest_frequency_hz = rest_value(change.rest_frequency_hz());
      cube.set_coordinates(cube.axes, overrides);
    }
    change_spectral_type(cube, change.spectral_type());
  }
}

}  // namespace

Beam beam_in(const google::protobuf::RepeatedField<double>& given, const char* field) {
  const Beam beam = given.size() == 3 ? Beam{given[0], given[1], given[2]} : Beam{};
  if (!beam.is_valid() || beam.minor_deg > beam.major_deg ||
      !std::isfinite(beam.position_angle_deg))
    throw field_error(field,
                      " takes a major axis above 0, then a minor axis that is no larger, and a "
                      "position angle, as in 30arcsec,20arcsec,45deg",
                      Fault::usage);
  return beam;
}

std::string unit_in(const std::string& typed, const char* field) {
  constexpr std::size_t longest_unit = 200;
  const bool is_ascii =
      std::ranges::all_of(typed, [](char letter) { return letter >= ' ' && letter <= '~'; });
  const std::optional<Unit> unit = parse_unit(typed);
  if (typed.size() > longest_unit || (!is_ascii && !unit))
    throw field_error(field, " must be a known unit, or up to 200 letters of ASCII", Fault::usage);
  return is_ascii ? typed : unit->name;
}

void apply_overrides(const wire::CubeRef& reference, CubeMetadata& cube) {
  override_axis(reference, cube);
  change_axis(reference, cube);
  if (!reference.beam().empty()) cube.beams = {beam_in(reference.beam(), "beam"), {}};
  if (!reference.unit().empty()) cube.unit = unit_in(reference.unit(), "unit");
}

}  // namespace teravox
