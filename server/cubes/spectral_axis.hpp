// A cube's z axis in one spectral type.
#pragma once

#include <string>

#include "common/astro/cube_metadata.hpp"
#include "common/protocol/cube.pb.h"
#include "server/job.hpp"

namespace teravox {

class SpectralAxis {
 public:
  /// An empty `type` is the cube's own. Throws, saying what would work, if the cube cannot give it.
  SpectralAxis(Job& job, const CubeMetadata& cube, const std::string& type);

  /// Empty if z is not a spectral axis.
  [[nodiscard]] const std::string& type() const { return type_; }
  [[nodiscard]] bool is_velocity() const { return type_.starts_with('V'); }
  /// In SI units. NaN if unknown.
  [[nodiscard]] double at(double channel) const;
  /// From edge to edge, and never negative.
  [[nodiscard]] double width(Index channel) const;
  [[nodiscard]] wire::SpectralFrame frame() const;

 private:
  const Wcs& wcs_;
  std::string native_;
  std::string type_;
};

/// The cube's own convention, else radio for a frequency and optical for a wavelength. Empty if it
/// has no velocities.
std::string velocity_type_of(const CubeMetadata& cube);

}  // namespace teravox
