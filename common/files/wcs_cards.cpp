#include "common/files/wcs_cards.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace teravox {
namespace {

constexpr int most_axes = 3;

std::string matrix_key(int world, int pixel) {
  return fmt::format("PC{}_{}", world + 1, pixel + 1);
}

bool belongs_to_axis(std::string_view key, int axis) {
  for (const char* stem :
       {"CTYPE", "CUNIT", "CRVAL", "CRPIX", "CDELT", "CNAME", "CRDER", "CSYER"}) {
    if (key == axis_key(stem, axis)) return true;
  }
  for (const char* stem : {"PC", "PV", "PS"}) {
    if (key.starts_with(axis_key(stem, axis) + '_')) return true;
  }
  return key.starts_with("PC") && key.ends_with(axis_key("_", axis));
}

}  // namespace

void resample_axis(FitsHeader& cards, int axis, double first, double step) {
  const std::string reference = axis_key("CRPIX", axis);
  const double old_reference = cards.number(reference).value_or(0);
  cards.set_number(reference,
                   step == 1 ? old_reference - first : (old_reference - 1 - first) / step + 1);
  // Many programs read only CDELT, so it takes the step, and the matrix makes up for that.
  const auto scale = [&](const std::string& key, double factor) {
    if (const auto value = cards.number(key)) cards.set_number(key, *value * factor);
  };
  scale(axis_key("CDELT", axis), step);
  for (int other = 0; other < most_axes; ++other) {
    if (other == axis) continue;
    scale(matrix_key(other, axis), step);
    scale(matrix_key(axis, other), 1 / step);
  }
}

void keep_first_axes(FitsHeader& cards, int count) {
  for (const std::string& card : std::vector(cards.cards())) {
    const std::string_view key = FitsHeader::key_of(card);
    for (int axis = count; axis < most_axes; ++axis) {
      if (belongs_to_axis(key, axis)) cards.erase(key);
    }
  }
  cards.set_integer("WCSAXES", count);
  if (count > 0) return;
  for (const char* key : {"WCSAXES", "LONPOLE", "LATPOLE", "RADESYS", "EQUINOX"}) cards.erase(key);
}

}  // namespace teravox
