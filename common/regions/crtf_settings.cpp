#include "common/regions/crtf_settings.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "common/astro/units.hpp"
#include "common/base/text.hpp"

namespace teravox {
namespace {

/// CASA's name for something, and that of FITS.
using Spelling = std::pair<std::string_view, std::string_view>;

constexpr std::array<Spelling, 9> crtf_rest_frames{{{"LSRK", "LSRK"},
                                                    {"LSRD", "LSRD"},
                                                    {"BARY", "BARYCENT"},
                                                    {"GEO", "GEOCENTR"},
                                                    {"TOPO", "TOPOCENT"},
                                                    {"GALACTO", "GALACTOC"},
                                                    {"LGROUP", "LOCALGRP"},
                                                    {"CMB", "CMBDIPOL"},
                                                    {"REST", "SOURCE"}}};
constexpr std::array<Spelling, 6> crtf_velocity_types{{{"RADIO", "VRAD"},
                                                       {"OPTICAL", "VOPT"},
                                                       {"Z", "VOPT"},
                                                       {"RELATIVISTIC", "VELO"},
                                                       {"BETA", "VELO"},
                                                       {"TRUE", "VELO"}}};

std::string fits_name_of(const RegionWord& word, const auto& spellings, const char* choices) {
  const std::string name = upper_case(word.text);
  for (const auto& [casa, fits] : spellings) {
    if (name == casa || name == fits) return std::string(fits);
  }
  throw word.error(std::string("is not ") + choices);
}

std::optional<double> crtf_quantity_in(const RegionWord& word, const std::string& unit) {
  const std::optional<NumberWithUnit> typed = split_unit(word.text);
  const auto size = typed && !typed->unit.empty() ? unit_size(typed->unit, unit) : std::nullopt;
  if (!size || !std::isfinite(typed->number * *size)) return std::nullopt;
  return typed->number * *size;
}

std::pair<RegionRange::Unit, double> read_range_end(RegionReader& reader) {
  const RegionWord word = read_crtf_value(reader);
  if (const auto typed = split_unit(word.text);
      typed && is_among(typed->unit, {"chan", "channel", "pix"}))
    return {RegionRange::Unit::channel, typed->number};
  if (const auto hertz = crtf_quantity_in(word, "Hz")) return {RegionRange::Unit::hertz, *hertz};
  if (const auto speed = crtf_quantity_in(word, "m/s"))
    return {RegionRange::Unit::metre_per_second, *speed};
  throw word.error("is not a frequency, a velocity or a channel, such as 1.42GHz, 90km/s or 5chan");
}

std::optional<RegionRange> read_crtf_range(RegionReader& reader) {
  reader.expect("[", "to open the range");
  if (reader.take("]")) return std::nullopt;
  const auto [unit, first] = read_range_end(reader);
  reader.expect(",", "between the ends of the range");
  const TextPlace place = reader.place();
  const auto [last_unit, last] = read_range_end(reader);
  if (last_unit != unit) throw place.error("the ends of a range must be of one kind");
  reader.expect("]", "to close the range");
  return RegionRange{unit, first, last};
}

std::string read_correlations(RegionReader& reader) {
  constexpr std::size_t longest_list = 200;
  reader.expect("[", "to open the list of correlations");
  std::string names;
  while (!reader.take("]")) {
    const RegionWord word = reader.word_or_quotation(",]");
    if (word.text.empty()) throw reader.unexpected("a Stokes parameter or ']'");
    if (names.size() + word.text.size() > longest_list) throw word.error("makes the list too long");
    names += (names.empty() ? "" : ",") + upper_case(word.text);
    reader.take(",");
  }
  return names;
}

void set_crtf_frame(CrtfSettings& settings, const RegionWord& word) {
  const std::string name = upper_case(word.text);
  settings.is_in_pixels = name == "IMAGE" || name == "PIXEL";
  settings.frame = SkyFrame::parse(name == "SUPERGAL" ? "SUPERGALACTIC" : name);
  if (name.empty() || (!settings.frame && !settings.is_in_pixels))
    throw word.error("is not J2000, ICRS, B1950, GALACTIC, ECLIPTIC or SUPERGAL");
}

void skip_crtf_style(RegionReader& reader) {
  if (!reader.take("[")) {
    reader.word_or_quotation(",;");
    return;
  }
  while (!reader.is_at_end_of_line() && !reader.is_at("]")) {
    if (!reader.take(",")) reader.word_or_quotation(",]");
  }
  reader.expect("]", "to close the list");
}

bool is_crtf_style(const std::string& key) {
  return is_among(key,
                  {"color", "linewidth", "linestyle", "symsize", "symthick", "font", "fontsize",
                   "fontstyle", "usetex", "label", "labelcolor", "labelpos", "labeloff"});
}

}  // namespace

RegionWord read_crtf_value(RegionReader& reader) {
  RegionWord word = reader.word(",[];#");
  if (word.text.empty()) throw reader.unexpected("a value");
  if (!parse_decimal(word.text)) return word;
  const RegionWord unit = reader.word(",[];#");
  if (!unit.text.empty()) word.text = {word.text.begin(), unit.text.end()};
  return word;
}

void CrtfSettings::read(RegionReader& reader) {
  bool follows_font = false;
  while (!reader.is_at_end_of_statement()) {
    if (reader.take(",")) {
      follows_font = false;
      continue;
    }
    if (reader.is_at("#")) return reader.skip_line();
    const RegionWord word = reader.name();
    if (word.text.empty()) throw reader.unexpected("a setting such as coord=J2000");
    const std::string key = lower_case(word.text);
    // CARTA writes the name of a font without quotes, even if it has blanks.
    if (follows_font && !reader.is_at("=")) continue;
    follows_font = key == "font";
    reader.expect("=", "after the name of a setting");
    if (key == "coord") {
      set_crtf_frame(*this, reader.word_or_quotation(",;"));
    } else if (key == "range") {
      planes.range = read_crtf_range(reader);
    } else if (key == "corr") {
      planes.stokes = read_correlations(reader);
    } else if (key == "frame") {
      planes.specsys = fits_name_of(reader.word_or_quotation(",;"), crtf_rest_frames,
                                    "a rest frame such as LSRK or BARY");
    } else if (key == "veltype") {
      planes.velocity_type = fits_name_of(reader.word_or_quotation(",;"), crtf_velocity_types,
                                          "RADIO, OPTICAL or RELATIVISTIC");
    } else if (key == "restfreq") {
      const RegionWord value = read_crtf_value(reader);
      planes.rest_frequency_hz = crtf_quantity_in(value, "Hz");
      if (planes.rest_frequency_hz.value_or(-1) < 0) throw value.error("is not a frequency");
      // CASA writes 0 for an image that has none.
      if (planes.rest_frequency_hz == 0) planes.rest_frequency_hz.reset();
    } else if (key == "label" && !reader.is_at("[")) {
      label = reader.word_or_quotation(",;").text;
    } else {
      if (!is_crtf_style(key))
        reader.warn(word.place,
                    "the setting '" + key.substr(0, 40) + "' is not known, and is ignored");
      skip_crtf_style(reader);
    }
  }
}

std::string casa_rest_frame(const std::string& specsys) {
  const auto* const found = std::ranges::find(crtf_rest_frames, specsys, &Spelling::second);
  return found == crtf_rest_frames.end() ? specsys : std::string(found->first);
}

}  // namespace teravox
