// The key=value pairs that follow a CRTF shape, or the word `global`.
#pragma once

#include "common/regions/region_reader.hpp"

namespace teravox {

struct CrtfSettings {
  std::optional<SkyFrame> frame;
  bool is_in_pixels = false;  ///< astropy writes coord=IMAGE, and then marks pixels as deg.
  RegionPlanes planes;
  std::string label;

  /// Reads to the end of the statement. What is not given stays as it is.
  void read(RegionReader& reader);
};

/// Reads a value up to a comma or a bracket. It may have a blank before its unit.
RegionWord read_crtf_value(RegionReader& reader);

/// Returns CASA's name for a rest frame that a CRTF shape can have, such as BARY for BARYCENT.
std::string casa_rest_frame(const std::string& specsys);

}  // namespace teravox
