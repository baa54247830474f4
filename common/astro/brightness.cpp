#include "common/astro/brightness.hpp"

#include <wcsunits.h>

#include <algorithm>
#include <array>

#include "common/base/text.hpp"

namespace teravox {

BrightnessUnit::BrightnessUnit(const std::string& bunit) : text(bunit), parsed(parse_unit(bunit)) {
  if (!parsed) {
    std::string word = upper_case(bunit);
    std::erase(word, ' ');
    per_beam = std::ranges::any_of(
        std::array{"/BEAM", "/BM", "BEAM-1", "BEAM^-1", "BEAM**-1", "PERBEAM"},
        [&](const char* spelling) { return word.find(spelling) != std::string::npos; });
    return;
  }
  per_beam = parsed->powers[WCSUNITS_BEAM] == -1;
  per_pixel = parsed->powers[WCSUNITS_PIXEL] == -1;
  const auto has = [&](int base) { return parsed->powers[base] != 0; };
  may_be_per_pixel = (has(WCSUNITS_MASS) || has(WCSUNITS_COUNT)) && !per_beam && !per_pixel &&
                     !has(WCSUNITS_SOLID_ANGLE) && !has(WCSUNITS_PLANE_ANGLE);
  // These lists follow the two enumerations.
  const std::array<std::string, 4> measures{"K", "Jy beam-1", "Jy pixel-1", "Jy sr-1"};
  const std::array<std::string, 3> integrals{"", " km s-1", " Hz"};
  for (std::size_t index = 0; index < measures.size() * integrals.size(); ++index) {
    const std::size_t row = index / integrals.size();
    const std::size_t column = index % integrals.size();
    const auto size = parsed->in(measures.at(row) + integrals.at(column));
    if (!size) continue;
    measure = static_cast<Brightness>(row);
    integral = static_cast<Integral>(column);
    multiple = *size;
    if (integral == Integral::none && measure != Brightness::jansky_per_steradian)
      text = parsed->name;
  }
}

std::string BrightnessUnit::times(const std::string& spectral_unit) const {
  if (text.empty() || spectral_unit.empty()) return text + spectral_unit;
  if (parsed) return parsed->name + ' ' + spectral_unit;
  // What follows a slash would all be read as the denominator.
  return (text.find('/') == std::string::npos ? text : '(' + text + ')') + ' ' + spectral_unit;
}

}  // namespace teravox
