#include "common/astro/wcs_cards.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace teravox {
namespace {

constexpr int cube_axes = 3;

std::string matrix_key(int world, int pixel) {
  return fmt::format("PC{}_{}", world + 1, pixel + 1);
}

/// Where the axis numbers are in a key. They have one digit, since the cards have three axes.
std::vector<std::size_t> axis_digits(std::string_view key) {
  for (const std::string_view stem :
       {"CTYPE", "CUNIT", "CRVAL", "CRPIX", "CDELT", "CNAME", "CRDER", "CSYER"}) {
    if (key.starts_with(stem) && key.size() == stem.size() + 1) return {stem.size()};
  }
  if (key.size() < 5 || key[3] != '_') return {};
  if (key.starts_with("PC")) return {2, 4};
  if (key.starts_with("PV") || key.starts_with("PS")) return {2};
  return {};
}

}  // namespace

void resample_axis(HeaderCards& cards, int axis, double first, double step) {
  const std::string reference = axis_key("CRPIX", axis);
  const double old_reference = cards.number(reference).value_or(0);
  cards.set_number(reference,
                   step == 1 ? old_reference - first : (old_reference - 1 - first) / step + 1);
  // Many programs read only CDELT, so it takes the step, and the matrix makes up for that.
  const auto scale = [&](const std::string& key, double factor) {
    if (const auto value = cards.number(key)) cards.set_number(key, *value * factor);
  };
  scale(axis_key("CDELT", axis), step);
  for (int other = 0; other < cube_axes; ++other) {
    if (other == axis) continue;
    scale(matrix_key(other, axis), step);
    scale(matrix_key(axis, other), 1 / step);
  }
}

HeaderCards arrange_axes(const HeaderCards& cards, const std::vector<int>& axes) {
  std::string kept;
  for (const std::string_view original : cards.cards()) {
    std::string card(original);
    bool is_kept = true;
    for (const std::size_t digit : axis_digits(HeaderCards::key_of(card))) {
      const auto place = std::ranges::find(axes, card[digit] - '1');
      is_kept = is_kept && place != axes.end();
      card[digit] = static_cast<char>('1' + (place - axes.begin()));
    }
    if (is_kept) kept += card;
  }
  HeaderCards arranged(kept);
  arranged.set_integer("WCSAXES", std::ssize(axes));
  if (axes.empty()) arranged.erase("WCSAXES");
  if (std::ranges::count(axes, 0) == 0 || std::ranges::count(axes, 1) == 0) {
    for (const char* key : {"LONPOLE", "LATPOLE", "RADESYS", "EQUINOX"}) arranged.erase(key);
  }
  return arranged;
}

void set_tabulated_axis(HeaderCards& cards, int axis, const std::string& type,
                        const std::string& unit) {
  cards.set_text(axis_key("CTYPE", axis), type + "-TAB");
  cards.set_text(axis_key("CUNIT", axis), unit);
  for (const char* stem : {"CRPIX", "CRVAL", "CDELT"}) cards.set_number(axis_key(stem, axis), 1);
  cards.erase(matrix_key(axis, axis));
  cards.set_text(axis_key("PS", axis) + "_0", "WCS-TAB");
  cards.set_text(axis_key("PS", axis) + "_1", "COORDS");
}

void set_offset_axis(HeaderCards& cards, int axis, double step, const std::string& unit) {
  cards.set_text(axis_key("CTYPE", axis), "OFFSET");
  cards.set_text(axis_key("CUNIT", axis), unit);
  cards.set_number(axis_key("CRPIX", axis), 1);
  cards.set_number(axis_key("CRVAL", axis), 0);
  cards.set_number(axis_key("CDELT", axis), step > 0 ? step : 1);
}

}  // namespace teravox
