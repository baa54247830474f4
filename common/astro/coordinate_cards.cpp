#include "common/astro/coordinate_cards.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/astro/axes.hpp"
#include "common/astro/axis_names.hpp"
#include "common/astro/axis_units.hpp"
#include "common/base/text.hpp"

namespace teravox {

namespace {

std::string matrix_key(const char* stem, int row, int column) {
  return fmt::format("{}{}_{}", stem, row + 1, column + 1);
}

struct NumericKey {
  std::string standard;
  int axis = AxisMap::none;
};

/// Nothing unless the key holds a number of the primary coordinates.
std::optional<NumericKey> numeric_key(std::string_view key) {
  for (const char* whole : {"EQUINOX", "EPOCH", "RESTFRQ", "RESTFREQ", "RESTWAV", "VELREF"}) {
    if (key == whole) return NumericKey{whole};
  }
  const auto axis_in = [](std::string_view digits) {
    const Index number = parse_integer(digits).value_or(0);
    return number >= 1 && number <= most_axes ? static_cast<int>(number) - 1 : AxisMap::none;
  };
  for (const char* stem : {"CRVAL", "CRPIX", "CDELT", "CROTA"}) {
    const int axis = key.starts_with(stem) ? axis_in(key.substr(5)) : AxisMap::none;
    if (axis != AxisMap::none) return NumericKey{axis_key(stem, axis), axis};
  }
  for (const char* stem : {"PC", "CD"}) {
    if (!key.starts_with(stem)) continue;
    std::vector<std::string_view> indexes = split(key.substr(2), '_');
    if (indexes.size() == 1 && key.size() == 8) indexes = {key.substr(2, 3), key.substr(5)};
    if (indexes.size() != 2 || lesser(axis_in(indexes[0]), axis_in(indexes[1])) < 0) continue;
    return NumericKey{matrix_key(stem, axis_in(indexes[0]), axis_in(indexes[1])),
                      axis_in(indexes[0])};
  }
  return std::nullopt;
}

/// Takes numbers out of quotes, and notes those that are none.
CoordinateCards with_plain_numbers(const HeaderCards& header) {
  CoordinateCards coordinates;
  std::string others;
  HeaderCards numbers;
  for (const std::string_view card : header.cards()) {
    const std::string_view key = HeaderCards::key_of(card);
    const std::optional<NumericKey> numeric = numeric_key(key);
    if (!numeric && key != "HISTORY" && key != "COMMENT") others += card;
    if (!numeric) continue;
    const std::string text = HeaderCards(card).text(key);
    const bool is_epoch =
        (key == "EQUINOX" || key == "EPOCH") && (text.starts_with('B') || text.starts_with('J'));
    const std::optional<double> number = parse_fits_number(text.substr(is_epoch ? 1 : 0));
    const std::string fault = fmt::format("{} is '{}', which is not a number", key, text);
    if (number && key == "VELREF") {
      numbers.set_integer(key, std::lround(clamped(*number, 0.0, 1e3)));
    } else if (number) {
      numbers.set_number(numeric->standard, *number);
    } else if (!text.empty() && numeric->axis != AxisMap::none) {
      coordinates.faults.emplace(numeric->axis, fault);
    } else if (!text.empty()) {
      coordinates.warnings.push_back(fault + ", so it is ignored");
    }
  }
  coordinates.cards = HeaderCards(others);
  coordinates.cards.append(numbers);
  return coordinates;
}

bool has_row(const HeaderCards& cards, const char* stem, int row) {
  return std::ranges::any_of(cards.cards(),
                             [start = axis_key(stem, row) + '_'](std::string_view card) {
                               return card.starts_with(start);
                             });
}

bool mixes_in_others(const HeaderCards& cards, const char* stem, int row) {
  for (int column = 0; column < most_axes; ++column) {
    if (column != row && cards.number(matrix_key(stem, row, column)).value_or(0) != 0) return true;
  }
  return false;
}

void erase_row(HeaderCards& cards, const char* stem, int row) {
  for (int column = 0; column < most_axes; ++column) cards.erase(matrix_key(stem, row, column));
}

/// Warns if an axis has two steps that differ. A CDELT of 1 beside CD is only a placeholder.
void compare_steps(CoordinateCards& coordinates, int axis, bool takes_cd) {
  const HeaderCards& cards = coordinates.cards;
  const std::optional<double> cdelt = cards.number(axis_key("CDELT", axis));
  if (!cdelt || (takes_cd && (cdelt == 1 || cdelt == 0))) return;
  const double diagonal = cards.number(matrix_key("CD", axis, axis)).value_or(0);
  double by_cd = 0;
  double by_pc = 0;
  for (int column = 0; column < most_axes; ++column) {
    by_cd = std::hypot(by_cd, cards.number(matrix_key("CD", axis, column)).value_or(0));
    by_pc = std::hypot(
        by_pc, cards.number(matrix_key("PC", axis, column)).value_or(column == axis ? 1 : 0));
  }
  const bool is_reversed =
      !mixes_in_others(cards, "CD", axis) &&
      diagonal * *cdelt * cards.number(matrix_key("PC", axis, axis)).value_or(1) < 0;
  if (std::abs(by_cd - std::abs(*cdelt) * by_pc) <= 1e-4 * by_cd && !is_reversed) return;
  coordinates.warnings.push_back(fmt::format(
      "{} is {} and {} is {}; {} is used, as the standard says, so remove it if it is stale",
      matrix_key("CD", axis, axis), diagonal, axis_key("CDELT", axis), *cdelt,
      takes_cd ? "CD" : "CDELT"));
}

void take_cd_row(HeaderCards& cards, int axis, int axes) {
  const std::string step = axis_key("CDELT", axis);
  erase_row(cards, "PC", axis);
  if (kind_of_axis(cards, axis) != AxisKind::sky && !mixes_in_others(cards, "CD", axis))
    return cards.set_number(step, cards.number(matrix_key("CD", axis, axis)).value_or(0));
  // TPV's distortion acts between PC and CDELT, and is in degrees.
  cards.set_number(step, 1);
  for (int column = 0; column < axes; ++column) {
    const double element = cards.number(matrix_key("CD", axis, column)).value_or(0);
    if (element != 0 || column == axis) cards.set_number(matrix_key("PC", axis, column), element);
  }
}

/// By the standard, CD on one axis voids CDELT on all, and PC on one voids CD. Writers mean each
/// axis by itself, so those rules settle only an axis that has both.
void convert_cd(CoordinateCards& coordinates, int axes) {
  HeaderCards& cards = coordinates.cards;
  bool has_cd = false;
  bool has_pc = false;
  for (int axis = 0; axis < axes; ++axis) {
    has_cd = has_cd || has_row(cards, "CD", axis);
    has_pc = has_pc || has_row(cards, "PC", axis);
  }
  for (int axis = 0; axis < axes && has_cd; ++axis) {
    const std::optional<double> step = cards.number(axis_key("CDELT", axis));
    const AxisKind kind = kind_of_axis(cards, axis);
    if (has_row(cards, "CD", axis)) {
      const bool takes_cd = !step || !has_pc || (step == 1 && !has_row(cards, "PC", axis));
      compare_steps(coordinates, axis, takes_cd);
      if (takes_cd) take_cd_row(cards, axis, axes);
      erase_row(cards, "CD", axis);
    } else if (step && (kind == AxisKind::sky || kind == AxisKind::spectral)) {
      coordinates.warnings.push_back(fmt::format(
          "the header has both a CD matrix and CDELT, and axis {0} is taken to step by CDELT{0}",
          axis + 1));
    }
  }
}

/// Axes of no known kind may be mixed with each other, as in a turned simulation.
bool mixes_kinds(const HeaderCards& cards, int row) {
  for (int column = 0; column < most_axes; ++column) {
    if (column != row && cards.number(matrix_key("PC", row, column)).value_or(0) != 0 &&
        (kind_of_axis(cards, row) != AxisKind::other ||
         kind_of_axis(cards, column) != AxisKind::other))
      return true;
  }
  return false;
}

bool names_miriad(const HeaderCards& header) {
  return std::ranges::any_of(header.cards(), [](std::string_view card) {
    return is_among(HeaderCards::key_of(card), {"ORIGIN", "HISTORY"}) &&
           upper_case(card).find("MIRIAD") != std::string::npos;
  });
}

/// The standard's defaults are seldom what a writer meant.
void check_omissions(CoordinateCards& coordinates, int axis) {
  const HeaderCards& cards = coordinates.cards;
  if (cards.text(axis_key("CTYPE", axis)).ends_with("-TAB")) return;
  const bool has_length = cards.integer(axis_key("NAXIS", axis)) > 1;
  const std::string step = axis_key("CDELT", axis);
  if (has_length && !cards.number(step) &&
      cards.number(matrix_key("PC", axis, axis)).value_or(1) == 1)
    coordinates.faults.emplace(axis, "the header has no " + step);
  if (cards.number(step) == 0 && has_length) coordinates.faults.emplace(axis, step + " is 0");
  for (const char* stem : {"CRVAL", "CRPIX"}) {
    if (!cards.number(axis_key(stem, axis)) && !coordinates.faults.contains(axis))
      coordinates.warnings.push_back(
          fmt::format("the header has no {}, so 0 is assumed", axis_key(stem, axis)));
  }
}

/// A grid that is linear in both angles is CAR with its reference point on the equator.
void settle_sky_axis(CoordinateCards& coordinates, int axis) {
  HeaderCards& cards = coordinates.cards;
  const std::string key = axis_key("CTYPE", axis);
  const std::string type = cards.text(key);
  const std::string stem = (type + "----").substr(0, 4);
  const bool is_latitude = stem == "DEC-" || stem.ends_with('T');
  const double value = cards.number(axis_key("CRVAL", axis)).value_or(0);
  if (is_latitude && type.ends_with("-CAR") && value != 0) {
    coordinates.warnings.emplace_back(
        "the CAR projection has its reference point off the equator, and is taken as oblique, as "
        "the standard says; some older programs meant a plain grid");
  }
  if (type.find_first_not_of('-', 4) != std::string::npos) return;
  const double step = cards.number(axis_key("CDELT", axis)).value_or(1) *
                      cards.number(matrix_key("PC", axis, axis)).value_or(1);
  if (step == 0 || mixes_in_others(cards, "PC", axis) ||
      cards.number(axis_key("CROTA", axis)).value_or(0) != 0) {
    coordinates.faults.emplace(axis, key + " names no projection");
    return;
  }
  cards.set_text(key, stem + "-CAR");
  if (!is_latitude) return;
  cards.set_number(axis_key("CRPIX", axis),
                   cards.number(axis_key("CRPIX", axis)).value_or(0) - value / step);
  cards.set_number(axis_key("CRVAL", axis), 0);
  coordinates.warnings.push_back(key +
                                 " names no projection, so a plain grid of both angles is assumed");
}

void settle_frame(HeaderCards& cards) {
  std::string frame = upper_case(cards.text("RADESYS"));
  if (frame.empty()) frame = upper_case(cards.text("RADECSYS"));
  if (frame == "J2000") frame = "FK5";
  if (frame == "B1950") frame = "FK4";
  cards.erase("RADECSYS");
  if (!frame.empty()) cards.set_text("RADESYS", frame);
}

}  // namespace

CoordinateCards standard_coordinates(const HeaderCards& header) {
  CoordinateCards coordinates = with_plain_numbers(header);
  HeaderCards& cards = coordinates.cards;
  int axes = static_cast<int>(clamped<Index>(cards.integer("NAXIS").value_or(0), 0, most_axes));
  for (int axis = axes; axis < most_axes; ++axis) {
    if (!cards.text(axis_key("CTYPE", axis)).empty() || has_row(cards, "CD", axis)) axes = axis + 1;
  }
  standardise_names(coordinates, axes);
  convert_cd(coordinates, axes);
  settle_frame(cards);
  coordinates.is_from_miriad = names_miriad(header);
  for (int axis = 0; axis < axes; ++axis) {
    const AxisKind kind = kind_of_axis(cards, axis);
    if (kind == AxisKind::sky || kind == AxisKind::spectral) check_omissions(coordinates, axis);
    if (kind == AxisKind::sky) settle_sky_axis(coordinates, axis);
    if (kind == AxisKind::spectral) settle_spectral_axis(coordinates, axis);
    if (kind == AxisKind::other) settle_linear_axis(coordinates, axis);
    // Such a row would keep wcslib from taking the sky apart from this axis.
    if (kind != AxisKind::sky && mixes_kinds(cards, axis)) {
      coordinates.faults.emplace(axis, "it is mixed with another axis");
      erase_row(cards, "PC", axis);
    }
  }
  return coordinates;
}

}  // namespace teravox
