#include "common/astro/axis_names.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <optional>

#include "common/astro/axes.hpp"
#include "common/astro/spectral.hpp"
#include "common/astro/units.hpp"
#include "common/base/text.hpp"

namespace teravox {
namespace {

// In both lists, each entry is what a word means and then its spellings.
constexpr std::string_view spectral_words =
    "FREQ,FREQUENCY;WAVE,WAVELENGTH,LAMBDA;AWAV,AWAVE,AIRWAVE;WAVN,WAVENUMBER;ENER,ENERGY;"
    "VRAD,VRADIO,VRADI;VOPT,VOPTICAL,VOPTI,CZ;ZOPT,REDSHIFT;VELOCITY,VELO,VEL,V;FELO;"
    "LOGLAM,LOGLAMBDA,LOGWAVE";
constexpr std::string_view rest_frame_words =
    "LSRK,LSR;LSRD,LSD;BARYCENT,BAR,BARY,HEL,HELI,HELIO;TOPOCENT,OBS,TOP,TOPO;GEOCENTR,GEO;"
    "GALACTOC,GAL;SOURCE,SOU,REST;CMBDIPOL,CMB";

/// A long word may have been cut short, often to the eight letters of a FITS string.
std::string meaning_of(std::string_view word, std::string_view words) {
  for (const std::string_view entry : split(words, ';')) {
    const std::vector<std::string_view> spellings = split(entry, ',');
    if (std::ranges::any_of(spellings, [word](std::string_view spelling) {
          return spelling == word || (word.size() >= 6 && spelling.starts_with(word));
        }))
      return std::string(spellings.front());
  }
  return "";
}

bool is_standard_spectral(const std::string& type) {
  if (type.size() < 4 || (spectral_unit(type.substr(0, 4)) == nullptr && !type.starts_with("FELO")))
    return false;
  const std::string code = type.substr(4);
  return is_among(code, {"", "-LOG", "-TAB", "-GRI", "-GRA"}) ||
         (code.size() == 4 && code[0] == '-' && code[2] == '2') ||
         (is_among(type.substr(0, 4), {"FREQ", "VELO", "FELO"}) &&
          is_among(code, {"-LSR", "-HEL", "-OBS"}));
}

/// Reads a type such as VRADIO, V_LSR or FREQ-TOPO. Returns false if it is no such type.
bool respell_spectral_type(HeaderCards& cards, const std::string& key, std::string type) {
  if (type.starts_with('V') && !meaning_of(type.substr(1), rest_frame_words).empty())
    type.insert(1, "-");
  const std::size_t mark = lesser(type.size(), type.find_first_of("-_ "));
  std::string standard = meaning_of(type.substr(0, mark), spectral_words);
  const std::string suffix = type.substr(lesser(type.size(), type.find_first_not_of("-_ ", mark)));
  const std::string rest_frame = meaning_of(suffix, rest_frame_words);
  if (standard.empty() ||
      (rest_frame.empty() && !is_among(suffix, {"", "AIR", "VAC", "LIN", "LOG", "TAB"})))
    return false;
  if (standard == "WAVE" && suffix == "AIR") standard = "AWAV";
  if (standard == "LOGLAM") {
    standard = "WAVE";
    cards.set_integer("DC-FLAG", 1);
  }
  // VELO with a rest frame is a type of AIPS, whose convention is settled later.
  if (standard == "FELO" || (type.substr(0, mark) == "VELO" && !rest_frame.empty()))
    standard = type.substr(0, 4) + (rest_frame == "LSRK" ? "-LSR" : "-HEL");
  if (suffix == "LOG" || suffix == "TAB") standard = standard.substr(0, 4) + '-' + suffix;
  cards.set_text(key, standard);
  if (!rest_frame.empty() && cards.text("SPECSYS").empty()) cards.set_text("SPECSYS", rest_frame);
  return true;
}

void respell_type(HeaderCards& cards, int axis) {
  const std::string key = axis_key("CTYPE", axis);
  std::string type = upper_case(cards.text(key));
  const AxisKind kind = kind_of_axis(cards, axis);
  if (type.starts_with("GLON_") || type.starts_with("GLAT_")) {
    std::ranges::replace(type, '_', '-');
  } else if (!is_standard_spectral(type) &&
             (respell_spectral_type(cards, key, type) || kind == AxisKind::other)) {
    return;
  }
  cards.set_text(key, type);
}

int count_of(AxisKind kind, const HeaderCards& cards, int axes) {
  int count = 0;
  for (int axis = 0; axis < axes; ++axis) count += kind_of_axis(cards, axis) == kind ? 1 : 0;
  return count;
}

/// Some headers give a spectral axis no type, a type of their own, or the unit in its place.
void type_by_unit(CoordinateCards& coordinates, int axis, int axes) {
  HeaderCards& cards = coordinates.cards;
  const std::string key = axis_key("CTYPE", axis);
  const std::string given = cards.text(key);
  std::string unit = cards.text(axis_key("CUNIT", axis));
  if (unit.empty() && given.size() > 1) unit = given;
  std::string type = spectral_type_in(unit);
  const bool is_unnamed = is_among(upper_case(given), {"", "LINEAR", "SPECTRAL", "SPECTRUM"});
  const bool starts_spectral = !meaning_of(upper_case(given).substr(0, 4), spectral_words).empty();
  // Without a sky, a length is as likely to be a side of a simulation.
  const bool may_be_a_side =
      type == "WAVE" && (count_of(AxisKind::sky, cards, axes) < 2 || unit_size(unit, "m") > 1);
  if (type.empty() || count_of(AxisKind::spectral, cards, axes) > 0 ||
      (!starts_spectral && (may_be_a_side || (!is_unnamed && unit != given))))
    return;
  if (type == "VRAD") type = "VELOCITY";
  cards.set_text(key, type);
  cards.set_text(axis_key("CUNIT", axis), unit);
  coordinates.warnings.push_back(
      fmt::format("{} {}, so the axis is taken as {} from its unit, {}; --spectral-unit overrides "
                  "that",
                  key, is_unnamed ? "names no quantity" : "is '" + given + "'", type, unit));
}

void respell_unit(CoordinateCards& coordinates, int axis) {
  HeaderCards& cards = coordinates.cards;
  const std::string key = axis_key("CUNIT", axis);
  const std::string given = cards.text(key);
  const AxisKind kind = kind_of_axis(cards, axis);
  if (given.empty() || (kind != AxisKind::sky && kind != AxisKind::spectral)) return;
  const std::string type = cards.text(axis_key("CTYPE", axis)).substr(0, 4);
  const char* const spectral = spectral_unit(type == "FELO" ? "VOPT" : type);
  const std::string wanted = kind == AxisKind::sky ? "deg" : spectral;
  const std::optional<Unit> unit = parse_unit(given);
  if (wanted.empty()) {
    cards.erase(key);
  } else if (unit && unit->in(wanted)) {
    cards.set_text(key, unit->name);
  } else if (const auto velocity = unit_size(given, wanted)) {
    cards.set_text(key, velocity == 1 ? "m/s" : "km/s");
  } else {
    coordinates.faults.emplace(
        axis, fmt::format("{} is '{}', which cannot be converted to {}{}", key, given, wanted,
                          kind == AxisKind::sky ? "" : "; give --spectral-unit"));
  }
}

}  // namespace

void standardise_names(CoordinateCards& coordinates, int axes) {
  HeaderCards& cards = coordinates.cards;
  for (int axis = 0; axis < axes; ++axis) respell_type(cards, axis);
  std::vector<std::string> unnamed;
  for (int axis = 0; axis < axes; ++axis) {
    type_by_unit(coordinates, axis, axes);
    respell_unit(coordinates, axis);
    const std::string key = axis_key("CTYPE", axis);
    if (kind_of_axis(cards, axis) == AxisKind::spectral && cards.text(key) != "VELOCITY" &&
        !is_standard_spectral(cards.text(key)))
      coordinates.faults.emplace(axis, "the end of its type is not one that FITS defines");
    if (cards.text(key).empty() && cards.integer(axis_key("NAXIS", axis)) > 1)
      unnamed.push_back(key);
  }
  if (unnamed.empty()) return;
  coordinates.warnings.push_back(fmt::format(
      "the header has no {}; an axis without a type has no world coordinates, and is taken in the "
      "file's order",
      fmt::join(unnamed, ", ")));
}

}  // namespace teravox
