// Turns the coordinate system of a CASA image into FITS cards.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "common/astro/spectral.hpp"
#include "common/astro/times.hpp"
#include "common/astro/units.hpp"
#include "common/base/text.hpp"
#include "common/formats/cubes/casa_keywords.hpp"

namespace teravox {
namespace {

/// One of CASA's coordinates, and the image's axes that it is on.
struct CasaCoordinate {
  AipsRecord record;
  std::vector<int> axes;
  /// An axis that was taken out stands at this pixel. For any other it is 0.
  std::vector<double> first_pixels;
};

std::string casa_unit(const std::string& unit) {
  if (unit == "'") return "arcmin";
  return unit == "\"" || unit == "''" ? "arcsec" : unit;
}

/// Describes axes that CASA gives by crval, crpix, cdelt and pc. Angles become degrees.
void set_casa_axes(const CasaCoordinate& own, const std::vector<std::string>& types,
                   ImageDescription& image) {
  const std::size_t count = own.axes.size();
  const auto numbers = [&](const char* name) { return own.record.numbers(name, count); };
  const std::vector<double> matrix = own.record.numbers("pc", count * count);
  for (std::size_t row = 0; row < count; ++row) {
    const std::string unit = casa_unit(own.record.texts("units", count)[row]);
    const double degrees = unit.empty() ? 0 : unit_size(unit, "deg").value_or(0);
    const double scale = degrees > 0 ? degrees : 1;
    image.set_axis(own.axes[row], types.at(row), degrees > 0 ? "deg" : unit,
                   numbers("crval")[row] * scale, numbers("crpix")[row] - own.first_pixels[row],
                   numbers("cdelt")[row] * scale);
    for (std::size_t column = 0; column < count; ++column) {
      if (const double element = matrix[row * count + column]; element != (row == column ? 1 : 0))
        image.set_number(fmt::format("PC{}_{}", own.axes[row] + 1, own.axes[column] + 1), element);
    }
  }
}

void set_casa_direction(const CasaCoordinate& own, ImageDescription& image) {
  struct System {
    const char* longitude;
    const char* latitude;
    const char* frame = "";
    double equinox = 0;
  };
  static const std::map<std::string, System> systems{
      {"J2000", {"RA--", "DEC-", "FK5", 2000}},    {"ICRS", {"RA--", "DEC-", "ICRS"}},
      {"B1950", {"RA--", "DEC-", "FK4", 1950}},    {"B1950_VLA", {"RA--", "DEC-", "FK4", 1950}},
      {"APP", {"RA--", "DEC-", "GAPPT"}},          {"GALACTIC", {"GLON", "GLAT"}},
      {"ECLIPTIC", {"ELON", "ELAT", "FK5", 2000}}, {"SUPERGAL", {"SLON", "SLAT"}}};
  const std::string name = own.record.text("system");
  if (own.axes.size() != 2) throw own.record.damage("a direction does not have two axes");
  if (!systems.contains(name)) {
    image.warnings.push_back(fmt::format(
        "the sky coordinates cannot be used: their frame is {}; regrid the image to J2000 in CASA",
        printable(as_utf8(name.substr(0, 40)))));
    return;
  }
  const System& system = systems.at(name);
  const std::string projection = own.record.text("projection");
  set_casa_axes(own,
                {fmt::format("{}-{}", system.longitude, projection),
                 fmt::format("{}-{}", system.latitude, projection)},
                image);
  if (*system.frame != '\0') image.cards.set_text("RADESYS", system.frame);
  if (system.equinox != 0) image.set_number("EQUINOX", system.equinox);
  image.set_number("LONPOLE", own.record.number("longpole", std::nan("")));
  image.set_number("LATPOLE", own.record.number("latpole", std::nan("")));
  const std::vector<double> parameters = own.record.numbers("projection_parameters");
  if (projection == "SIN" && std::ranges::count(parameters, 0) == std::ssize(parameters)) return;
  constexpr std::size_t most_parameters = 30;
  for (std::size_t index = 0; index < lesser(parameters.size(), most_parameters); ++index) {
    image.set_number(fmt::format("PV{}_{}", own.axes[1] + 1, index + (projection == "ZPN" ? 0 : 1)),
                     parameters[index]);
  }
}

/// Returns the value of a table at each pixel of its axis. Past its ends, it goes straight on.
std::vector<double> casa_table_values(const AipsRecord& table, double first_pixel, Index length) {
  const std::vector<double> pixels = table.numbers("pixelvalues", 2);
  const std::vector<double> world = table.numbers("worldvalues", pixels.size());
  if (length > Index{1} << 24 || !std::ranges::is_sorted(pixels))
    throw table.damage("a table of coordinates is out of order, or too long");
  std::vector<double> values;
  for (Index index = 0; index < length; ++index) {
    const double pixel = first_pixel + static_cast<double>(index);
    const auto next = static_cast<std::size_t>(
        std::upper_bound(pixels.begin() + 1, pixels.end() - 1, pixel) - pixels.begin());
    values.push_back(std::lerp(world[next - 1], world[next],
                               (pixel - pixels[next - 1]) / (pixels[next] - pixels[next - 1])));
    if (!std::isfinite(values.back())) throw table.damage("a table of coordinates has a gap");
  }
  return values;
}

/// A spectral axis as CASA keeps it, which is in frequency whatever it was made from.
struct CasaSpectral {
  int axis;
  std::string native_type;
  std::optional<double> rest_hz;

  void set_linear(double hertz, double pixel, double step_hz, ImageDescription& image) const {
    const bool is_velocity = native_type == "VRAD" || native_type == "VOPT";
    if (!is_velocity || !rest_hz) return image.set_axis(axis, "FREQ", "Hz", hertz, pixel, step_hz);
    const double velocity = convert_spectral(hertz, "FREQ", native_type, rest_hz);
    const double slope =
        -speed_of_light / (native_type == "VRAD" ? *rest_hz : hertz * hertz / *rest_hz);
    image.set_axis(axis, native_type == "VRAD" ? "VRAD" : "VOPT-F2W", "m/s", velocity, pixel,
                   slope * step_hz);
  }

  void set_listed(const std::vector<double>& hertz, ImageDescription& image) const {
    const bool converts = !is_relative_to_rest(native_type) || rest_hz;
    std::vector<double> native = hertz;
    for (double& value : native)
      value = converts ? convert_spectral(value, "FREQ", native_type, rest_hz) : value;
    if (converts && are_even(native)) return image.set_spectral_axis(axis, native_type, native);
    if (!are_even(hertz)) return image.set_spectral_axis(axis, "FREQ", hertz);
    set_linear(hertz.front(), 0,
               (hertz.back() - hertz.front()) / static_cast<double>(hertz.size() - 1), image);
  }
};

void set_casa_rest_frame(const AipsRecord& spectral, ImageDescription& image) {
  static const std::map<std::string, std::string> frames{
      {"LSRK", "LSRK"},    {"LSR", "LSRK"},      {"LSRD", "LSRD"},        {"BARY", "BARYCENT"},
      {"GEO", "GEOCENTR"}, {"TOPO", "TOPOCENT"}, {"GALACTO", "GALACTOC"}, {"LGROUP", "LOCALGRP"},
      {"CMB", "CMBDIPOL"}, {"REST", "SOURCE"}};
  const std::string system = spectral.text("system");
  if (!frames.contains(system)) return;
  image.cards.set_text("SPECSYS", frames.at(system));
  const std::string shown =
      spectral.has("conversion") ? spectral.record("conversion").text("system") : system;
  if (shown != system && frames.contains(shown))
    image.warnings.push_back(fmt::format(
        "CASA shows this image's frequencies in the frame {}, but they are stored and used in {}",
        shown, system));
}

void set_casa_spectral(const CasaCoordinate& own, ImageDescription& image) {
  constexpr std::array native_types{"FREQ", "VRAD", "VOPT", "FREQ", "WAVE", "AWAV"};
  const AipsRecord& record = own.record;
  const bool has_wcs = record.has("wcs");
  const AipsRecord cards = record.record(has_wcs ? "wcs" : "tabular");
  const std::string unit = has_wcs ? "Hz" : cards.texts("units", 1)[0];
  const std::optional<double> in_hz = unit_size(unit, "Hz");
  const std::string rest_unit = record.has("unit") ? record.text("unit") : unit;
  if (!in_hz) throw record.damage("its frequencies are not in Hz");
  const double rest_hz = record.number("restfreq", 0) * unit_size(rest_unit, "Hz").value_or(1);
  const double native = record.number("nativeType", 0);
  const CasaSpectral spectral{
      own.axes[0],
      native_types.at(native >= 0 && native <= 5 ? static_cast<std::size_t>(native) : 0),
      rest_hz > 0 && std::isfinite(rest_hz) ? std::optional(rest_hz) : std::nullopt};
  if (spectral.rest_hz) image.set_number("RESTFRQ", rest_hz);
  set_casa_rest_frame(record, image);

  if (!has_wcs && cards.numbers("pixelvalues").size() > 1) {
    // A second value gives a single channel its width.
    std::vector<double> hertz = casa_table_values(cards, own.first_pixels[0],
                                                  greater<Index>(2, image.lengths[own.axes[0]]));
    for (double& value : hertz) value *= *in_hz;
    return spectral.set_listed(hertz, image);
  }
  const auto number = [&](const char* name) {
    return has_wcs ? cards.number(name) : cards.numbers(name, 1)[0];
  };
  const double pixel = number("crpix") - own.first_pixels[0];
  const std::string type = has_wcs ? cards.text("ctype") : "";
  if (!type.empty() && !type.starts_with("FREQ")) {
    image.warnings.emplace_back("the spectral axis cannot be used: CASA does not hold it as FREQ");
    return;
  }
  spectral.set_linear(number("crval") * *in_hz, pixel, number("cdelt") * number("pc") * *in_hz,
                      image);
}

void set_casa_stokes(const CasaCoordinate& own, ImageDescription& image) {
  constexpr std::array<std::string_view, 13> by_code{"YX", "XY", "YY", "XX", "LR", "RL", "LL",
                                                     "RR", "",   "I",  "Q",  "U",  "V"};
  std::vector<std::string> names = own.record.texts("stokes", 1);
  const double skipped = clamped(own.first_pixels[0], 0.0, static_cast<double>(names.size() - 1));
  names.erase(names.begin(), names.begin() + static_cast<Index>(skipped));
  names.resize(lesser<std::size_t>(names.size(), 32));
  std::vector<double> codes;
  codes.reserve(names.size());
  for (const std::string& name : names)
    codes.push_back(static_cast<double>(std::ranges::find(by_code, name) - by_code.begin() - 8));
  image.set_axis(own.axes[0], "STOKES", "", codes[0], 0,
                 codes.size() > 1 ? codes[1] - codes[0] : 1);
  if (std::ranges::max(codes) > 4 || (codes.size() > 1 && !are_even(codes)))
    image.cards.set_long_text(stokes_names_key,
                              fmt::format("{:.400}", fmt::format("{}", fmt::join(names, ","))));
}

void set_casa_linear(const CasaCoordinate& own, ImageDescription& image) {
  std::vector<std::string> types = own.record.texts("axes", own.axes.size());
  for (std::string& type : types) type = upper_case(type);
  const bool is_listed =
      own.record.has("pixelvalues") && own.record.numbers("pixelvalues").size() > 2;
  if (!is_listed || are_even(own.record.numbers("worldvalues", 2)))
    return set_casa_axes(own, types, image);
  image.warnings.push_back(
      fmt::format("axis {} has uneven coordinates, which are not used", own.axes[0] + 1));
}

CasaCoordinate casa_coordinate(const AipsRecord& coordinates, const std::string& name, int number,
                               std::vector<bool>& is_taken, ImageDescription& image) {
  CasaCoordinate own{coordinates.record(name), {}, {}};
  const std::vector<double> map = coordinates.numbers(fmt::format("pixelmap{}", number), 1);
  for (const double axis : map) {
    const bool was_removed = axis < 0 && std::ssize(image.lengths) < most_axes;
    if (!was_removed && !(axis >= 0 && axis < static_cast<double>(is_taken.size()) &&
                          !is_taken[static_cast<std::size_t>(axis)]))
      throw coordinates.damage("its coordinates do not fit its shape");
    own.first_pixels.push_back(was_removed
                                   ? coordinates.numbers(fmt::format("pixelreplace{}", number),
                                                         map.size())[own.axes.size()]
                                   : 0);
    own.axes.push_back(was_removed ? static_cast<int>(image.lengths.size())
                                   : static_cast<int>(axis));
    if (was_removed) image.lengths.push_back(1);
    if (!was_removed) is_taken[own.axes.back()] = true;
  }
  return own;
}

}  // namespace

ImageDescription describe_casa(const AipsRecord& keywords, std::vector<Index> lengths) {
  ImageDescription image{std::move(lengths)};
  const AipsRecord coordinates = keywords.record("coords");
  std::vector<bool> is_taken(image.lengths.size());
  for (int number = 0; number < most_axes; ++number) {
    for (const auto& [kind, describe] :
         {std::pair("direction", &set_casa_direction), std::pair("spectral", &set_casa_spectral),
          std::pair("stokes", &set_casa_stokes), std::pair("linear", &set_casa_linear),
          std::pair("tabular", &set_casa_linear)}) {
      if (const std::string name = fmt::format("{}{}", kind, number); coordinates.has(name))
        describe(casa_coordinate(coordinates, name, number, is_taken, image), image);
    }
  }
  const auto set_text = [&](const char* key, const std::string& value) {
    if (!value.empty() && value != "UNKNOWN") image.cards.set_long_text(key, value.substr(0, 200));
  };
  set_text("BUNIT", keywords.text("units"));
  set_text("TELESCOP", coordinates.text("telescope"));
  set_text("OBSERVER", coordinates.text("observer"));
  if (coordinates.has("obsdate"))
    set_observation_date(image.cards, coordinates.record("obsdate").record("m0").number("value"));
  if (keywords.has("imageinfo")) {
    const AipsRecord about = keywords.record("imageinfo");
    set_text("OBJECT", about.text("objectname"));
    set_text("BTYPE", about.text("imagetype"));
  }
  return image;
}

}  // namespace teravox
