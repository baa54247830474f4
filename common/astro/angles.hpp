// Angles as people and catalogues write them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace teravox {

struct WrittenAngle {
  enum class Unit : std::uint8_t { unmarked, sexagesimal, hours, degrees };

  double value = 0;  ///< This is in the unit of the first part: hours or degrees.
  Unit unit = Unit::unmarked;
};

/// Parses forms such as 187.5, 187,5, 187.5°, 12:30:00, 12 30 00, 12h30m00s and -00°30'00".
std::optional<WrittenAngle> parse_angle(std::string_view text);

/// Writes a value that is not negative as 12:30:00.5, with this many decimals.
std::string sexagesimal_text(double value, int decimals);

}  // namespace teravox
