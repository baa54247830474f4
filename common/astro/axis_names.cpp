#include "common/astro/axis_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "common/astro/axes.hpp"
#include "common/astro/units.hpp"
#include "common/base/text.hpp"

namespace teravox {

namespace {

struct OldType {
  const char* spellings;
  const char* standard;
  const char* specsys;  ///< That it implies.
};

constexpr std::array<OldType, 10> old_types{{
    {"FREQUENCY", "FREQ", ""},
    {"WAVELENGTH,WAVELEN,LAMBDA", "WAVE", ""},
    {"VLSR,V_LSR,VLSRK", "VELOCITY", "LSRK"},
    {"VHEL,VHELIO", "VELOCITY", "BARYCENT"},
    {"VELO_LSR,VELO-LSRK", "VELO-LSR", ""},
    {"VELO_HEL,VELO-HELI", "VELO-HEL", ""},
    {"VRAD-LSR", "VRAD", "LSRK"},
    {"VRAD-HEL", "VRAD", "BARYCENT"},
    {"VOPT-LSR", "VOPT", "LSRK"},
    {"VOPT-HEL", "VOPT", "BARYCENT"},
}};

const OldType* old_type_named(const std::string& text) {
  const auto* const found =
      std::ranges::find_if(old_types, [word = upper_case(text)](const OldType& old) {
        return std::ranges::count(split(old.spellings, ','), word) > 0;
      });
  return found == old_types.end() ? nullptr : found;
}

void respell_type(HeaderCards& cards, int axis) {
  const std::string key = axis_key("CTYPE", axis);
  if (const OldType* old = old_type_named(cards.text(key))) {
    cards.set_text(key, old->standard);
    if (*old->specsys != '\0' && cards.text("SPECSYS").empty())
      cards.set_text("SPECSYS", old->specsys);
  } else if (kind_of_axis(cards, axis) != AxisKind::other) {
    cards.set_text(key, upper_case(cards.text(key)));
  }
}

int count_of(AxisKind kind, const HeaderCards& cards, int axes) {
  int count = 0;
  for (int axis = 0; axis < axes; ++axis) count += kind_of_axis(cards, axis) == kind ? 1 : 0;
  return count;
}

void type_by_unit(CoordinateCards& coordinates, int axis, int axes) {
  HeaderCards& cards = coordinates.cards;
  const std::string key = axis_key("CTYPE", axis);
  const auto unit = unit_named(cards.text(axis_key("CUNIT", axis)));
  constexpr std::array types_by_kind{"", "FREQ", "VELOCITY", "WAVE", ""};
  const std::string type = unit ? types_by_kind.at(static_cast<std::size_t>(unit->kind)) : "";
  const bool is_unnamed = cards.text(key).empty() || upper_case(cards.text(key)) == "LINEAR";
  // Without a sky, a length is as likely to be a side of a simulation.
  if (!is_unnamed || type.empty() || count_of(AxisKind::spectral, cards, axes) > 0 ||
      (type == "WAVE" && count_of(AxisKind::sky, cards, axes) < 2))
    return;
  cards.set_text(key, type);
  coordinates.warnings.push_back(fmt::format(
      "{} names no quantity, so the axis is taken as {} from its unit, {}", key, type, unit->name));
}

}  // namespace

void standardise_names(CoordinateCards& coordinates, int axes) {
  HeaderCards& cards = coordinates.cards;
  for (int axis = 0; axis < axes; ++axis) respell_type(cards, axis);
  std::vector<std::string> unnamed;
  for (int axis = 0; axis < axes; ++axis) {
    type_by_unit(coordinates, axis, axes);
    const auto unit = unit_named(cards.text(axis_key("CUNIT", axis)));
    if (unit && kind_of_axis(cards, axis) != AxisKind::other)
      cards.set_text(axis_key("CUNIT", axis), unit->name);
    if (cards.text(axis_key("CTYPE", axis)).empty() && cards.integer(axis_key("NAXIS", axis)) > 1)
      unnamed.push_back(axis_key("CTYPE", axis));
  }
  if (unnamed.empty()) return;
  coordinates.warnings.push_back(fmt::format(
      "the header has no {}; an axis without a type has no world coordinates, and is taken in the "
      "file's order",
      fmt::join(unnamed, ", ")));
}

}  // namespace teravox
