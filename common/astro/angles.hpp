// Angles as catalogues write them, and the frames that they are in.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "common/astro/wcs.hpp"

namespace teravox {

struct WrittenAngle {
  enum class Unit : std::uint8_t { unmarked, sexagesimal, hours, degrees };

  double value = 0;  ///< In the unit of its first part.
  Unit unit = Unit::unmarked;
};

/// 187.5, 187,5, 187.5°, 12:30:00, 12 30 00, 12h30m00s, -00°30'00" and the like.
std::optional<WrittenAngle> parse_angle(std::string_view text);

/// Whether a declared frame is ICRS, or FK5 at J2000, which lies within 0.04 arcsec of it.
bool is_modern_equatorial(const std::string& frame);

/// Such as "FK4 1950".
std::string frame_text(const Wcs& wcs);

SkyPosition galactic_to_icrs(SkyPosition galactic);
SkyPosition icrs_to_galactic(SkyPosition icrs);

}  // namespace teravox
