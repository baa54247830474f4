// A cube's z axis in one spectral type.
#pragma once

#include <string>

#include "common/astro/cube_metadata.hpp"
#include "common/protocol/cube.pb.h"
#include "server/job.hpp"

namespace teravox {

class SpectralAxis {
 public:
  /// An empty `type` means the cube's own. If the cube cannot give it, the error says what would.
  SpectralAxis(Job& job, const CubeMetadata& cube, const std::string& type);

  /// Returns an empty string if z is not a spectral axis.
  [[nodiscard]] const std::string& type() const { return type_; }
  [[nodiscard]] bool is_velocity() const { return type_.starts_with('V'); }
  /// Returns the spectral coordinate in SI units, or NaN if it is unknown.
  [[nodiscard]] double at(double channel) const;
  /// Returns a channel's width from edge to edge, which is never negative.
  [[nodiscard]] double width(Index channel) const;
  [[nodiscard]] wire::SpectralFrame frame() const;

 private:
  const Wcs& wcs_;
  std::string native_;
  std::string type_;
};

/// Returns the cube's own velocity convention, or else radio for a frequency and optical for a
/// wavelength. The result is empty if the cube cannot give velocities.
std::string velocity_type_of(const CubeMetadata& cube);

}  // namespace teravox
