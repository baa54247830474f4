#include "server/sources/source_names.hpp"

#include <fmt/format.h>

#include <cmath>

#include "common/astro/sky_frames.hpp"

namespace teravox {
namespace {

/// Writes hours or degrees as ddmmss.s, where a second has `parts` parts.
std::string packed_sexagesimal(double value, Index parts, int decimals, Index whole_turn) {
  const Index all = std::llround(value * 3600 * static_cast<double>(parts));
  const Index seconds = all / parts;
  return fmt::format("{:02}{:02}{:02}.{:0{}}", seconds / 3600 % whole_turn, seconds / 60 % 60,
                     seconds % 60, all % parts, decimals);
}

}  // namespace

std::string source_name(const Wcs& wcs, Point place) {
  std::optional<SkyPosition> sky = wcs.sky_at({place.x, place.y});
  if (!sky) return "";
  const auto longitude = [&] { return std::fmod(sky->longitude_deg + 720, 360); };
  if (wcs.sky_frame() == "GALACTIC")
    return fmt::format("TVX G{:08.4f}{:+08.4f}", longitude(), sky->latitude_deg);
  const bool is_besselian = wcs.sky_frame().starts_with("FK4");
  if (!is_besselian && !is_modern_equatorial(wcs.frame_text())) {
    const std::optional<SkyFrame> known = wcs.known_frame();
    if (!known) return "";
    sky = FrameChange(*known, {})(*sky);
  }
  return fmt::format("TVX {}{}{}{}", is_besselian ? 'B' : 'J',
                     packed_sexagesimal(longitude() / 15, 100, 2, 24),
                     sky->latitude_deg < 0 ? '-' : '+',
                     packed_sexagesimal(std::abs(sky->latitude_deg), 10, 1, 360));
}

}  // namespace teravox
