#include "common/regions/region_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "common/astro/angles.hpp"
#include "common/base/text.hpp"
#include "common/geometry/vec.hpp"

namespace teravox {
namespace {

using ValueUnit = RegionValue::Unit;

struct ValueSuffix {
  std::string_view text;
  ValueUnit unit;
  double size;
};

/// The curly quotes are what a word processor makes of the marks for minutes and seconds.
constexpr std::array<ValueSuffix, 19> value_suffixes{{
    {"", ValueUnit::bare, 1},
    {"pix", ValueUnit::pixel, 1},
    {"i", ValueUnit::pixel, 1},
    {"p", ValueUnit::pixel, 1},
    {"deg", ValueUnit::degree, 1},
    {"d", ValueUnit::degree, 1},
    {"°", ValueUnit::degree, 1},
    {"rad", ValueUnit::degree, 1 / radians_per_degree},
    {"r", ValueUnit::degree, 1 / radians_per_degree},
    {"arcmin", ValueUnit::degree, 1.0 / 60},
    {"'", ValueUnit::degree, 1.0 / 60},
    {"′", ValueUnit::degree, 1.0 / 60},
    {"’", ValueUnit::degree, 1.0 / 60},
    {"arcsec", ValueUnit::degree, 1.0 / 3600},
    {"\"", ValueUnit::degree, 1.0 / 3600},
    {"''", ValueUnit::degree, 1.0 / 3600},
    {"″", ValueUnit::degree, 1.0 / 3600},
    {"”", ValueUnit::degree, 1.0 / 3600},
    {"mas", ValueUnit::degree, 1e-3 / 3600},
}};

constexpr std::string_view no_break_space = "\u00a0";

bool continues_a_character(char byte) { return (static_cast<unsigned char>(byte) >> 6U) == 2; }
bool is_ascii_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

std::optional<RegionValue> region_value_in(std::string_view text) {
  for (const ValueSuffix& suffix : value_suffixes) {
    if (!text.ends_with(suffix.text)) continue;
    if (const auto number = parse_decimal(text.substr(0, text.size() - suffix.text.size())))
      return RegionValue{*number * suffix.size, suffix.unit};
  }
  const std::optional<WrittenAngle> angle = parse_angle(text);
  if (!angle || angle->unit == WrittenAngle::Unit::unmarked) return std::nullopt;
  if (angle->unit == WrittenAngle::Unit::hours) return RegionValue{angle->value, ValueUnit::hour};
  return RegionValue{angle->value, angle->unit == WrittenAngle::Unit::degrees
                                       ? ValueUnit::degree
                                       : ValueUnit::sexagesimal};
}

std::string quoted_excerpt(std::string_view text) {
  std::size_t length = lesser<std::size_t>(text.size(), 40);
  while (length > 0 && length < text.size() && continues_a_character(text[length])) --length;
  return fmt::format("'{}{}'", printable(as_utf8(text.substr(0, length))),
                     length < text.size() ? "..." : "");
}

}  // namespace

Error RegionWord::error(const std::string& rest) const {
  return place.error(quoted_excerpt(text) + ' ' + rest);
}

RegionValue RegionWord::value() const {
  const std::optional<RegionValue> value = region_value_in(text);
  if (!value) throw error("is not a number with a known unit, such as 12.5, 30arcsec or 12:30:00");
  if (std::abs(value->value) > 1e9) throw error("is too large");
  return *value;
}

double RegionWord::turn_deg() const {
  const RegionValue angle = value();
  if (angle.is_pixel() || angle.unit == ValueUnit::hour) throw error("is not an angle in degrees");
  return angle.value;
}

void require_few_points(Index count, TextPlace place) {
  if (count > most_region_points)
    throw place.error(fmt::format("a region may have at most {} vertices", most_region_points));
}

void set_half_axes(RegionShape& shape, const std::vector<RegionSize>& sizes, double half) {
  shape.is_sized_in_pixels = sizes.back().value.is_pixel();
  for (std::size_t index = 0; index < sizes.size(); ++index) {
    const auto& [word, size] = sizes[index];
    const bool is_outer = index + 2 >= sizes.size();
    if (size.unit == ValueUnit::hour) throw word.error("is not a length");
    if (size.value < (is_outer ? 1e-15 : 0)) throw word.error("is a size, and must be above 0");
    if (size.value > 0 && size.is_pixel() != shape.is_sized_in_pixels)
      throw word.error(
          "mixes pixels and angles; give all the sizes of a shape in one or the other");
    if (!size.is_pixel() && size.value * half > 180)
      throw word.error("is larger than the sky; a size without a unit is in degrees");
    if (index >= 2 && size.value <= sizes[index - 2].value.value)
      throw word.error("must be larger than the size before it, since an annulus runs outward");
  }
  const auto pair_at = [&](std::size_t first) {
    return HalfAxes{half * sizes[first].value.value, half * sizes[first + 1].value.value};
  };
  shape.outer = pair_at(sizes.size() - 2);
  if (sizes.size() > 2) shape.hole = pair_at(0);
}

RegionWord RegionReader::take_bytes(std::size_t count) {
  const RegionWord taken{rest_.substr(0, count), place_};
  rest_.remove_prefix(taken.text.size());
  place_.column +=
      std::ssize(taken.text) - std::ranges::count_if(taken.text, continues_a_character);
  return taken;
}

void RegionReader::skip_blanks() {
  take_bytes(rest_.find_first_not_of(" \t"));
  while (rest_.starts_with(no_break_space))
    take_bytes(rest_.find_first_not_of(" \t", no_break_space.size()));
}

TextPlace RegionReader::place() {
  skip_blanks();
  return place_;
}

bool RegionReader::is_at(std::string_view mark) {
  skip_blanks();
  return rest_.starts_with(mark);
}

bool RegionReader::is_at_end_of_line() { return is_at("\n") || is_at("\r") || rest_.empty(); }

bool RegionReader::take(std::string_view mark) {
  return is_at(mark) && !take_bytes(mark.size()).text.empty();
}

void RegionReader::expect(std::string_view mark, const char* purpose) {
  if (!take(mark)) throw unexpected(fmt::format("'{}' {}", mark, purpose));
}

RegionWord RegionReader::name() {
  skip_blanks();
  if (rest_.empty() || !is_ascii_letter(rest_.front())) return take_bytes(0);
  const auto* const end = std::ranges::find_if_not(
      rest_, [](char c) { return is_ascii_letter(c) || (c >= '0' && c <= '9') || c == '_'; });
  return take_bytes(static_cast<std::size_t>(end - rest_.begin()));
}

RegionWord RegionReader::word(std::string_view stops) {
  skip_blanks();
  const auto ends_at = [&](std::size_t index) {
    return std::string_view(" \t\r\n").find(rest_[index]) != std::string_view::npos ||
           stops.find(rest_[index]) != std::string_view::npos ||
           rest_.substr(index).starts_with(no_break_space);
  };
  std::size_t length = 0;
  while (length < rest_.size() && !ends_at(length)) ++length;
  return take_bytes(length);
}

RegionWord RegionReader::word_or_quotation(std::string_view stops) {
  if (!is_at("{") && !is_at("\"") && !is_at("'")) return word(stops);
  const char opening = take_bytes(1).text.front();
  const std::string closing(1, opening == '{' ? '}' : opening);
  const RegionWord inside = take_bytes(rest_.find_first_of(closing + "\r\n"));
  take(closing);
  return inside;
}

void RegionReader::skip_line() { take_bytes(rest_.find_first_of("\r\n")); }

void RegionReader::end_statement() {
  if (!is_at_end_of_statement()) throw unexpected("the end of the line");
  if (take("\r\n") || take("\n") || take("\r")) {
    place_ = {place_.line + 1, 1};
  } else {
    take(";");
  }
}

Error RegionReader::unexpected(const std::string& wanted) {
  if (is_at_end_of_line()) return place_.error("expected " + wanted + ", but the line ends");
  return place_.error(fmt::format("expected {}, but found {}", wanted,
                                  quoted_excerpt(rest_.substr(0, rest_.find_first_of("\r\n")))));
}

void RegionReader::add_point(RegionShape& shape, const RegionPoint& point, TextPlace place) {
  if (point.x.is_pixel() != point.y.is_pixel())
    throw place.error("give both coordinates of a position in pixels, or both as angles");
  if (point.y.unit == ValueUnit::hour || (!point.y.is_pixel() && std::abs(point.y.value) > 90))
    throw place.error(
        "the second coordinate cannot be a latitude; on the sky the longitude comes first");
  require_few_points(++points_, place);
  shape.points.push_back(point);
}

void RegionReader::add(RegionShape shape) {
  if (std::ssize(region.shapes) == most_region_shapes)
    throw shape.place.error(fmt::format("a region may have at most {} shapes", most_region_shapes));
  region.shapes.push_back(std::move(shape));
}

void RegionReader::warn(TextPlace place, const std::string& cause) {
  constexpr std::size_t most_warnings = 10;
  if (warned_.size() < most_warnings && warned_.insert(cause).second)
    region.warnings.push_back(place.remark(cause));
}

}  // namespace teravox
