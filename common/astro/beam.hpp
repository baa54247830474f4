// The restoring beam, which may differ from channel to channel.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>
#include "common/astro/sky_frames.hpp"
#include "common/geometry/box.hpp"
#include "common/geometry/covariance.hpp"

namespace teravox {

/// The axes are a Gaussian's FWHMs. The position angle runs from north through east.
struct Beam {
  double major_deg = 0;
  double minor_deg = 0;
  double position_angle_deg = 0;

  /// CASA gives a flagged channel a beam of a microarcsecond, or of the smallest float.
  [[nodiscard]] bool is_valid() const {
    const auto is_width = [](double degrees) { return degrees > 1.5e-6 / 3600 && degrees < 360; };
    return is_width(major_deg) && is_width(minor_deg);
  }
  [[nodiscard]] double area_square_deg() const;
  /// Here x is east and y is north, and the widths are FWHMs in degrees.
  [[nodiscard]] Covariance covariance() const;
  /// Of the two position angles that name one direction, this takes the one nearer to `near_deg`.
  static Beam of(const Covariance& covariance, double near_deg);
  /// Returns the beam after a Gaussian blur. `blur` has the blur's FWHM along each pixel axis, as
  /// degrees east and north.
  [[nodiscard]] Beam blurred(const std::array<SkyPosition, 2>& blur) const;
};

struct Beams {
  std::optional<Beam> typical;    ///< With a beam table, this is the beam of median area.
  std::vector<Beam> per_channel;  ///< It is empty if all share a beam. Flagged beams are invalid.
  std::vector<std::string> warnings = {};  ///< These say what was assumed or ignored.

  [[nodiscard]] std::optional<Beam> of_channel(Index z) const {
    if (per_channel.empty()) return typical;
    return per_channel[z].is_valid() ? std::optional(per_channel[z]) : std::nullopt;
  }
  /// Returns the beam of median area among the valid beams of these channels.
  [[nodiscard]] std::optional<Beam> typical_of(Range channels) const;
};

}  // namespace teravox
