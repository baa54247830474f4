// What is fitted to each spectrum: a continuum, or Gaussian lines.
#pragma once

#include <cstdint>
#include <vector>

#include "common/base/host_device.hpp"

namespace teravox {

/// A least-squares polynomial in channel number. A spectrum with too few channels becomes blank.
struct ContinuumFit {
  static constexpr int most_order = 5;

  int order = 1;
  /// There is one for each channel, which is 0 if the fit leaves it out. If there are none, each
  /// spectrum's lines are found and left out.
  std::vector<std::uint8_t> is_fitted;
  bool gives_continuum = false;  ///< If not, the result is the spectrum less its continuum.
};

/// Least-squares Gaussians. The result has a plane for each component of each LineMap, and then
/// one for the reduced chi-squared.
struct LineFit {
  static constexpr int most_components = 3;

  struct Channel {
    float place;   ///< This lies on the spectral axis, in units that are about one channel.
    float weight;  ///< This is one over the channel's noise, or 0 if the fit leaves it out.
  };

  struct Units {
    float least_significance = 5;  ///< A spectrum is fitted if a channel reaches this many sigma.
    /// A place is `origin` + `scale` x place in the results. Places rise with the channel number.
    float origin = 0;
    float scale = 1;
  };

  int components = 1;
  std::vector<Channel> channels;
  float typical_noise = 1;
  Units units = {};

  [[nodiscard]] Index planes() const { return 6 * components + 1; }
};

/// The planes of each map's errors follow those of its values.
enum LineMap : std::uint8_t { line_amplitude, line_center, line_sigma };

}  // namespace teravox
