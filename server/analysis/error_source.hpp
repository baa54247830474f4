// The noise that a request's errors come from: a given sigma, a cube of variances, or a
// measurement.
#pragma once

#include <optional>

#include "common/protocol/error_settings.pb.h"
#include "server/analysis/channel_noise.hpp"

namespace teravox {

class ErrorSource {
 public:
  /// Checks the settings, and reads only headers. Returns nothing if no errors are wanted.
  static std::optional<ErrorSource> of(Job& job, const RequestedCube& requested,
                                       const wire::CubeRef& reference,
                                       const wire::ErrorSettings& settings);

  /// Returns the noise of the box's channels. With a variance cube, every sigma is 1. Unless the
  /// caller `adds_channels`, the correlation is left out.
  [[nodiscard]] ChannelNoise channel_noise(Job& job, const RequestedCube& requested,
                                           bool adds_channels) const;
  /// Places the variance cube, if there is one, beside the cube's own voxels.
  [[nodiscard]] std::optional<AlignedCube> variance_beside(Job& job,
                                                           const PlacedCube& placed) const;
  /// Completes "N errors are blank, because".
  [[nodiscard]] const char* cause_of_blanks() const;

 private:
  std::optional<double> sigma_;
  std::optional<RequestedCube> variance_;
};

}  // namespace teravox
