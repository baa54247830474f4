#include "common/astro/units.hpp"

#include <wcsunits.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "common/base/text.hpp"

namespace teravox {
namespace {

struct Spellings {
  Unit unit;
  std::string_view others = {};  ///< In capitals, with commas between them.
};

/// wcslib knows each unit's size. It fails for a unit of another kind.
std::optional<double> size_of(std::string text, UnitKind kind) {
  constexpr std::array bases{"deg", "Hz", "m/s", "m", "Jy"};
  constexpr std::size_t longest = 32;
  if (text.empty() || text.size() > longest) return std::nullopt;
  text.resize(3 * longest);  // wcsutrn() rewrites it in place.
  wcsutrn(0, text.data());
  double scale = 0;
  double offset = 0;
  double power = 0;
  const char* base = bases.at(static_cast<std::size_t>(kind));
  if (wcsunits(text.c_str(), base, &scale, &offset, &power) != 0) return std::nullopt;
  return scale;
}

const std::vector<Spellings>& known_units() {
  using enum UnitKind;
  static const std::vector<Spellings> all = [] {
    std::vector<Spellings> units{
        {{"deg", angle}, "DEGREE,DEGREES"},
        {{"arcmin", angle}, "ARCMINS"},
        {{"arcsec", angle}, "ARCSECS"},
        {{"mas", angle}},
        {{"rad", angle}, "RADIAN,RADIANS"},
        {{"Hz", frequency}, "HERTZ"},
        {{"kHz", frequency}},
        {{"MHz", frequency}},
        {{"GHz", frequency}},
        {{"THz", frequency}},
        {{"m/s", velocity}, "M/SEC,MS-1,M S-1,M.S-1,METERS/SEC,METRES/SEC"},
        {{"km/s", velocity}, "KM/SEC,KMS,KMS-1,KM S-1,KM.S-1"},
        {{"m", length}, "METER,METERS,METRE,METRES"},
        {{"cm", length}},
        {{"mm", length}},
        {{"um", length}, "MICRON,MICRONS,MICROMETER,MICROMETERS"},
        {{"nm", length}, "NANOMETER,NANOMETERS"},
        {{"Angstrom", length}, "A,AA,ANG,ANGSTROMS"},
        {{"Jy", flux}, "JANSKY"},
        {{"mJy", flux}, "MJANSKY"},
        {{"uJy", flux}, "UJANSKY"},
        {{"nJy", flux}, "NJANSKY"}};
    for (Spellings& one : units)
      one.unit.in_base = size_of(one.unit.name, one.unit.kind).value_or(0);
    return units;
  }();
  return all;
}

/// `plain(text)` gives the form in which spellings are compared.
std::optional<Unit> find_unit(std::string_view text, std::optional<UnitKind> kind,
                              std::string (*plain)(std::string_view)) {
  const std::string word = plain(text);
  for (const auto& [unit, others] : known_units()) {
    if (!word.empty() && kind.value_or(unit.kind) == unit.kind &&
        (plain(unit.name) == word || std::ranges::count(split(others, ','), word, plain) > 0))
      return unit;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Unit> unit_named(std::string_view text) {
  return find_unit(text, std::nullopt, upper_case);
}

std::optional<Unit> unit_named(std::string_view text, UnitKind kind) {
  if (const auto unit = find_unit(text, kind, letters_and_digits)) return unit;
  const auto size = size_of(std::string(text), kind);
  return size ? std::optional(Unit{"", kind, *size}) : std::nullopt;
}

}  // namespace teravox
