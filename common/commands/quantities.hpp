// Parses and formats coordinates. Text that cannot be parsed causes a usage Error.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "common/geometry/box.hpp"
#include "common/protocol/cube.pb.h"

namespace teravox {

/// A bare number is in voxels. Others look like 187.5deg, 12:30:00, -0d30m, 1200km/s or 1.41GHz.
wire::Quantity read_quantity(std::string_view text);

/// Reads coordinates that are separated by commas.
wire::Position read_position(std::string_view text);

/// Reads three positive whole numbers, such as a shape.
Voxel read_counts(const std::string& text);

/// Reads a width and a height, such as 1920x1080. A single number gives a square.
std::array<int, 2> read_picture_size(const std::string& text, Index least, Index most);

/// Reads one axis of --box: `lo:hi` in voxels or `lo~hi` in any unit. Either bound may be omitted.
wire::Bounds read_bounds(std::string_view text);

/// These give text that the readers above turn into the same values.
std::string written_quantity(const wire::Quantity& quantity);
std::string written_position(const wire::Position& position);
std::string written_bounds(const wire::Bounds& bounds);

/// Returns sexagesimal coordinates for equatorial frames, and degrees for others.
std::string sky_text(double longitude_deg, double latitude_deg, const std::string& frame);

/// The unit in which people read a spectral type, such as km/s or GHz.
struct DisplayUnit {
  std::string name;
  double in_si = 1;

  /// Chooses a unit that suits `typical`, which is a value in SI units.
  static DisplayUnit of(const std::string& spectral_type, double typical);
  [[nodiscard]] std::string number(double value_in_si) const;
};

/// Names a spectral type and its rest frame, as in "radio velocity, LSRK".
std::string convention_text(const std::string& spectral_type, const std::string& specsys);

}  // namespace teravox
