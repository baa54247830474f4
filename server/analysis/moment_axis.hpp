// The channels of a moment map, in the map's own unit.
#pragma once

#include <string>
#include <vector>

#include "common/statistics/sums.hpp"
#include "server/cubes/placed_cube.hpp"
#include "server/cubes/spectral_axis.hpp"

namespace teravox {

struct MomentAxis {
  std::string unit;
  std::vector<double> values;
  std::vector<double> widths;
  /// These follow the channels' widths on the file's own axis, and are all 1 if that is linear.
  std::vector<double> weights;

  /// Sums are taken about this value, so that they do not cancel.
  [[nodiscard]] double pivot() const { return values[values.size() / 2]; }
  /// Returns the outer edges of the outer channels, the lower first.
  [[nodiscard]] std::pair<double, double> extent() const;
};

/// Returns the spectral type to sum along: the one asked for, else the one that `unit` measures,
/// else radio velocity for a frequency with a rest frequency. "" means the cube's own.
std::string moment_type(const std::string& asked, const std::string& unit,
                        const CubeMetadata& cube);

/// Without a `unit`, velocities are in km/s, and other values as the axis gives them.
MomentAxis moment_axis(Job& job, const RequestedCube& requested, const SpectralAxis& spectral,
                       const std::string& unit);

/// Returns the second moment of a pixel, from sums of three terms.
double dispersion_at(const SkySums& sums, Index pixel);

}  // namespace teravox
