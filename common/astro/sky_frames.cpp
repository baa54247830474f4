#include "common/astro/sky_frames.hpp"

#include <erfa.h>
#include <erfam.h>
#include <cmath>

#include <algorithm>

#include "common/base/text.hpp"

namespace teravox {
namespace {

// NOLINTBEGIN(*-avoid-c-arrays): ERFA takes its vectors and matrices so.

/// The Galactic frame is astropy's. ERFA's own, from Hipparcos, differs from it by some 0.02
/// arcsec.
struct GalacticRotation {
  GalacticRotation() {
    constexpr SkyPosition pole{192.85947789477606, 27.128252414968028};
    constexpr double celestial_pole_longitude_deg = 122.93192525541662;
    eraIr(from_icrs);
    eraRz(pole.longitude_deg * ERFA_DD2R, from_icrs);
    eraRy((90 - pole.latitude_deg) * ERFA_DD2R, from_icrs);
    eraRz((180 - celestial_pole_longitude_deg) * ERFA_DD2R, from_icrs);
  }

  double from_icrs[3][3]{};
};

SkyPosition rotated(SkyPosition position, decltype(&eraRxp) multiply) {
  thread_local GalacticRotation rotation;
  double direction[3]{};
  eraS2c(position.longitude_deg * ERFA_DD2R, position.latitude_deg * ERFA_DD2R, direction);
  multiply(rotation.from_icrs, direction, direction);
  double longitude = 0;
  double latitude = 0;
  eraC2s(direction, &longitude, &latitude);
  return {std::fmod(longitude * ERFA_DR2D + 360, 360), latitude * ERFA_DR2D};
}

// NOLINTEND(*-avoid-c-arrays)

}  // namespace

bool is_modern_equatorial(const std::string& frame) {
  const std::string declared = upper_case(frame);
  if (declared.starts_with("ICRS")) return true;
  return std::ranges::all_of(split(declared, ' '), [](std::string_view word) {
    return word.empty() || word == "FK5" || word == "EQ_FK5" ||
           parse_number(word.substr(word.starts_with('J') ? 1 : 0)) == 2000;
  });
}

SkyPosition galactic_to_icrs(SkyPosition galactic) { return rotated(galactic, eraTrxp); }

SkyPosition icrs_to_galactic(SkyPosition icrs) { return rotated(icrs, eraRxp); }

double separation_deg(SkyPosition from, SkyPosition to) {
  return ERFA_DR2D * eraSeps(from.longitude_deg * ERFA_DD2R, from.latitude_deg * ERFA_DD2R,
                             to.longitude_deg * ERFA_DD2R, to.latitude_deg * ERFA_DD2R);
}

}  // namespace teravox
