#include "common/astro/angles.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <cmath>

#include "common/base/text.hpp"

namespace teravox {
namespace {

/// Takes the first of these that the text starts with.
bool take(std::string_view& text, std::initializer_list<std::string_view> marks) {
  for (const std::string_view mark : marks) {
    if (!text.starts_with(mark)) continue;
    text.remove_prefix(mark.size());
    return true;
  }
  return false;
}

/// Takes what may follow part 0, 1 or 2 of an angle.
void take_mark(std::string_view& text, int part, WrittenAngle& angle) {
  text = trimmed(text);
  if (part == 0 && take(text, {"h", "H"}))
    angle.unit = WrittenAngle::Unit::hours;
  else if (part == 0 && take(text, {"deg", "d", "D", "°", "º", "\xb0"}))
    angle.unit = WrittenAngle::Unit::degrees;
  else if (part == 2)
    take(text, {"s", "S", "\"", "''", "″"});
  else if (part == 0 || !take(text, {"m", "M", "'", "′"}))
    take(text, {":"});
  text = trimmed(text);
}

}  // namespace

std::optional<WrittenAngle> parse_angle(std::string_view text) {
  text = trimmed(text);
  if (const auto number = parse_decimal(text)) return WrittenAngle{*number};

  // The sign is taken first, since -00 has none as a number.
  const bool is_negative = take(text, {"-", "\u2212", "\u2013"});
  if (!is_negative) take(text, {"+"});
  text = trimmed(text);
  WrittenAngle angle{0, WrittenAngle::Unit::sexagesimal};
  double divisor = 1;
  for (int part = 0; part < 3; ++part) {
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789.,"));
    const std::optional<double> number = parse_decimal(digits);
    // Rounding can leave 60 seconds.
    if (!number || (part == 1 && *number >= 60) || (part == 2 && *number > 60)) return std::nullopt;
    angle.value += *number / divisor;
    divisor *= 60;
    text.remove_prefix(digits.size());
    take_mark(text, part, angle);
    if (text.empty()) {
      if (part == 0 && angle.unit == WrittenAngle::Unit::sexagesimal)
        angle.unit = WrittenAngle::Unit::unmarked;
      return WrittenAngle{is_negative ? -angle.value : angle.value, angle.unit};
    }
    if (digits.find_first_of(".,") != std::string_view::npos) break;
  }
  return std::nullopt;
}

std::string sexagesimal_text(double value, int decimals) {
  const Index per_second = std::llround(std::pow(10, decimals));
  const Index ticks = std::llround(value * 3600 * static_cast<double>(per_second));
  const Index seconds = ticks / per_second;
  return fmt::format("{:02}:{:02}:{:02}.{:0{}}", seconds / 3600, seconds / 60 % 60, seconds % 60,
                     ticks % per_second, decimals);
}

}  // namespace teravox
