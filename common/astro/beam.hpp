// The restoring beam, which may differ from channel to channel.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>
#include "common/astro/sky_frames.hpp"
#include "common/geometry/box.hpp"

namespace teravox {

/// A Gaussian's full widths at half maximum. The position angle runs from north through east.
struct Beam {
  double major_deg = 0;
  double minor_deg = 0;
  double position_angle_deg = 0;

  [[nodiscard]] bool is_valid() const { return major_deg > 0 && minor_deg > 0; }
  [[nodiscard]] double area_square_deg() const;
  /// After a Gaussian blur. Each of `blur` is one FWHM of it along a pixel axis, as east and north.
  [[nodiscard]] Beam blurred(const std::array<SkyPosition, 2>& blur) const;
};

struct Beams {
  std::optional<Beam> typical;    ///< Of a table, the beam of median area.
  std::vector<Beam> per_channel;  ///< Empty if one beam serves all. A flagged one is not valid.

  [[nodiscard]] std::optional<Beam> of_channel(Index z) const {
    if (per_channel.empty()) return typical;
    return per_channel[z].is_valid() ? std::optional(per_channel[z]) : std::nullopt;
  }
  /// Of these channels' beams, the one of median area.
  [[nodiscard]] std::optional<Beam> typical_of(Range channels) const;
};

}  // namespace teravox
