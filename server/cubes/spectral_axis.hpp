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
  /// Says whether z has values. It may have them without being spectral, as an axis of time does.
  [[nodiscard]] bool is_known() const { return !type_.empty() || linear_; }
  /// Returns the unit of at() and width().
  [[nodiscard]] std::string unit() const;
  [[nodiscard]] bool is_velocity() const { return type_.starts_with('V'); }
  /// Returns NaN if the value is unknown. Spectral values are in SI units.
  [[nodiscard]] double at(double channel) const;
  /// Returns a channel's width from edge to edge, which is never negative.
  [[nodiscard]] double width(Index channel) const;
  [[nodiscard]] wire::SpectralFrame frame() const;

 private:
  const Wcs& wcs_;
  std::string native_;
  std::string type_;
  std::optional<LinearAxis> linear_;
};

/// Returns the cube's own velocity convention, or else radio for a frequency and optical for a
/// wavelength. The result is empty if the cube cannot give velocities.
std::string velocity_type_of(const CubeMetadata& cube);

}  // namespace teravox
