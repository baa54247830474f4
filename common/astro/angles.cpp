#include "common/astro/angles.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>
#include "common/base/text.hpp"
#include "common/formats/catalogues/table_reader.hpp"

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

// The Galactic pole in ICRS, and the longitude of the celestial pole, as astropy has them.
constexpr SkyPosition galactic_pole{192.85947789477606, 27.128252414968028};
constexpr double pole_longitude_deg = 122.93192525541662;

/// Either frame to the other, since each one's pole has the same latitude in the other.
SkyPosition turned(SkyPosition from, double longitude_of_new_pole, double longitude_of_old_pole) {
  const double tilt = galactic_pole.latitude_deg * radians_per_degree;
  const double latitude = from.latitude_deg * radians_per_degree;
  const double apart = (from.longitude_deg - longitude_of_new_pole) * radians_per_degree;
  const double x =
      std::cos(tilt) * std::sin(latitude) - std::sin(tilt) * std::cos(latitude) * std::cos(apart);
  const double y = std::cos(latitude) * std::sin(apart);
  const double z =
      std::sin(tilt) * std::sin(latitude) + std::cos(tilt) * std::cos(latitude) * std::cos(apart);
  return {std::fmod(longitude_of_old_pole - std::atan2(y, x) / radians_per_degree + 360, 360),
          std::atan2(z, std::hypot(x, y)) / radians_per_degree};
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

bool is_modern_equatorial(const std::string& frame) {
  const std::string declared = upper_case(frame);
  if (declared.starts_with("ICRS")) return true;
  return std::ranges::all_of(split(declared, ' '), [](std::string_view word) {
    return word.empty() || word == "FK5" || word == "EQ_FK5" ||
           parse_number(word.substr(word.starts_with('J') ? 1 : 0)) == 2000;
  });
}

std::string frame_text(const Wcs& wcs) {
  const std::optional<double> equinox = wcs.equinox();
  return equinox ? fmt::format("{} {}", wcs.sky_frame(), *equinox) : wcs.sky_frame();
}

SkyPosition galactic_to_icrs(SkyPosition galactic) {
  return turned(galactic, pole_longitude_deg, galactic_pole.longitude_deg);
}

SkyPosition icrs_to_galactic(SkyPosition icrs) {
  return turned(icrs, galactic_pole.longitude_deg, pole_longitude_deg);
}

}  // namespace teravox
