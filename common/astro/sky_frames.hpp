// Positions on the sky, and the frames that they are in.
#pragma once

#include <string>

namespace teravox {

struct SkyPosition {
  double longitude_deg = 0;  ///< This runs from 0 to 360.
  double latitude_deg = 0;
};

/// Says whether a declared frame is ICRS, or FK5 at J2000, which lies within 0.04 arcsec of ICRS.
bool is_modern_equatorial(const std::string& frame);

SkyPosition galactic_to_icrs(SkyPosition galactic);
SkyPosition icrs_to_galactic(SkyPosition icrs);

double separation_deg(SkyPosition from, SkyPosition to);

}  // namespace teravox
