// Coordinates as people type and read them. What cannot be read throws a usage Error.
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

/// With commas between the coordinates.
wire::Position read_position(std::string_view text);

/// Three whole numbers from 1, such as a shape.
Voxel read_counts(const std::string& text);

/// Width and height, from 1920x1080 or, for a square, 1000.
std::array<int, 2> read_picture_size(const std::string& text, Index least, Index most);

/// One axis of --box: `lo:hi` in voxels or `lo~hi` in any unit. Either bound may be left out.
wire::Bounds read_bounds(std::string_view text);

/// These give text that the readers above turn into the same values.
std::string written_quantity(const wire::Quantity& quantity);
std::string written_position(const wire::Position& position);
std::string written_bounds(const wire::Bounds& bounds);

/// Sexagesimal for equatorial frames, and degrees for others.
std::string sky_text(double longitude_deg, double latitude_deg, const std::string& frame);

/// The unit in which people read a spectral type, such as km/s or GHz.
struct DisplayUnit {
  std::string name;
  double in_si = 1;

  /// `typical` is a value in SI units.
  static DisplayUnit of(const std::string& spectral_type, double typical);
  [[nodiscard]] std::string number(double si_value) const;
};

/// "radio velocity, LSRK".
std::string convention_text(const std::string& spectral_type, const std::string& specsys);

}  // namespace teravox
