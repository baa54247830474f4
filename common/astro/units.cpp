#include "common/astro/units.hpp"

#include <fmt/format.h>
#include <wcsunits.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "common/astro/unit_factors.hpp"
#include "common/base/text.hpp"
#include "common/geometry/vec.hpp"

namespace teravox {
namespace {

/// Each entry is a standard word and then its other spellings. Any case is accepted.
constexpr std::string_view known_words =
    "deg,degree,degrees,°,º;arcmin,arcmins,arcminute,arcminutes,',′,’;"
    "arcsec,arcsecs,arcsecond,arcseconds,\",'',″,”;mas;rad,radian,radians;sr,ster,sterad,steradian;"
    "Hz,hertz;kHz;MHz;GHz;THz;km;m,meter,meters,metre,metres;cm;mm;"
    "um,micron,microns,micrometer,micrometers,micrometre,micrometres,\u00b5m,\u03bcm;"
    "nm,nanometer,nanometers,nanometre,nanometres;Angstrom,a,aa,ang,angstroms,\u00c5,\u00e5,\u212b;"
    "pc;kpc;s,sec,second,seconds;min,minute,minutes;h,hr,hour,hours;d,day,days;yr,year,years;"
    "Jy,jansky,janskys;mJy,mjansky,millijy;uJy,ujansky,microjy,\u00b5jy,\u03bcjy;nJy,njansky;"
    "K,kelvin,kelvins;mK;uK,\u00b5k,\u03bck;beam,b,bm;pixel,pix,pixels,px,spaxel;count,counts;"
    "erg,ergs;eV;keV;MeV;GeV;TeV";

/// Reads a unit that is spelt just as the standard says.
std::optional<Unit> unit_by_wcslib(const std::string& text) {
  // wcslib's parser never returns from some bytes beyond ASCII.
  if (std::ranges::any_of(text, [](char letter) { return letter < ' ' || letter > '~'; }))
    return std::nullopt;
  Unit unit{text, 1, std::vector<double>(WCSUNITS_NTYPE)};
  int function = 0;
  if (!text.empty() &&
      (wcsulex(text.c_str(), &function, &unit.scale, unit.powers.data()) != 0 || function != 0))
    return std::nullopt;
  // wcslib does not know that a steradian is a square radian.
  const double steradians = std::exchange(unit.powers[WCSUNITS_SOLID_ANGLE], 0);
  unit.powers[WCSUNITS_PLANE_ANGLE] += 2 * steradians;
  unit.scale /= std::pow(radians_per_degree, 2 * steradians);
  return unit;
}

/// The parser is slow to start, and the headers of a pattern ask it the same few things.
std::optional<Unit> standard_unit(const std::string& text) {
  constexpr std::size_t most_remembered = 64;
  thread_local std::map<std::string, std::optional<Unit>> known;
  if (const auto found = known.find(text); found != known.end()) return found->second;
  if (known.size() == most_remembered) known.clear();
  return known[text] = unit_by_wcslib(text);
}

std::optional<Unit> unit_of_word(const std::string& word) {
  // Nobody means the standard's ampere, year, siemens, henry or debye by these, nor its prefixes.
  if (!is_among(word, {"A", "a", "aa", "S", "H", "D", "PC", "Mas", "pix"})) {
    if (auto unit = standard_unit(word)) return unit;
  }
  for (const std::string_view entry : split(known_words, ';')) {
    const std::vector<std::string_view> spellings = split(entry, ',');
    if (std::ranges::count(spellings, lower_case(word), lower_case) > 0)
      return standard_unit(std::string(spellings.front()));
  }
  return std::nullopt;
}

std::string scale_text(double number) {
  const double exponent = std::round(std::log10(number));
  if (number == 1) return "";
  return std::abs(std::log10(number) - exponent) < 1e-12 ? fmt::format("10**{:.0f}", exponent)
                                                         : fmt::format("{}", number);
}

}  // namespace

std::optional<double> Unit::in(const std::string& other) const {
  const std::optional<Unit> standard = standard_unit(other);
  if (!standard || standard->powers != powers) return std::nullopt;
  return scale / standard->scale;
}

std::optional<Unit> parse_unit(std::string_view text) {
  std::optional<UnitFactors> read = factors_of(text);
  if (!read) return std::nullopt;
  Unit product{scale_text(read->number), read->number, std::vector<double>(WCSUNITS_NTYPE)};
  const bool has_steradians = std::ranges::any_of(read->factors, [](const auto& factor) {
    return is_among(lower_case(factor.word), {"sr", "ster", "sterad", "steradian"});
  });
  for (auto& [word, power] : read->factors) {
    // Once the case is lost, an M may be a milli or a mega. Only values per steradian are so large.
    if (is_among(word, {"MJY", "mjy", "Mjy"})) {
      const char* const taken = has_steradians ? "MJy" : "mJy";
      product.assumption = fmt::format("{} is taken as {}", std::exchange(word, taken), taken);
    } else if (word == "MK") {
      product.assumption = "MK is taken as megakelvins, and not as mK";
    }
    const std::optional<Unit> unit = unit_of_word(word);
    if (!unit) return std::nullopt;
    product.scale *= std::pow(unit->scale, power);
    for (std::size_t type = 0; type < product.powers.size(); ++type)
      product.powers[type] += power * unit->powers[type];
    product.is_per_wavelength = product.is_per_wavelength || (power == -1 && unit->in("m"));
    product.name += (product.name.empty() ? "" : " ") + unit->name;
    if (power == std::round(power) && power != 1) product.name += fmt::format("{:.0f}", power);
    if (power != std::round(power)) product.name += fmt::format("({})", power);
  }
  if (!std::isnormal(product.scale) || product.scale < 0) return std::nullopt;
  return product;
}

std::optional<double> unit_size(std::string_view text, const std::string& wanted) {
  const std::optional<Unit> unit = parse_unit(text);
  if (const auto size = unit ? unit->in(wanted) : std::nullopt) return size;
  const std::string plain = letters_and_digits(text);
  if (!is_among(plain, {"ms", "ms1", "msec", "kms", "kms1", "kmsec"})) return std::nullopt;
  const std::optional<Unit> velocity = standard_unit(plain.starts_with('k') ? "km/s" : "m/s");
  return velocity ? velocity->in(wanted) : std::nullopt;
}

std::optional<NumberWithUnit> split_unit(std::string_view text) {
  text = trimmed(text);
  if (text.find(',') != std::string_view::npos) return std::nullopt;
  constexpr std::size_t longest_unit = 24;
  for (std::size_t length = 0; length < lesser(text.size(), longest_unit); ++length) {
    const std::string_view digits = text.substr(0, text.size() - length);
    if (const auto number = parse_decimal(digits))
      return NumberWithUnit{*number, trimmed(text.substr(digits.size()))};
  }
  return std::nullopt;
}

}  // namespace teravox
