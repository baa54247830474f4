// What a cube's BUNIT says about flux.
#pragma once

#include <optional>
#include <string>

namespace teravox {

struct BrightnessUnit {
  explicit BrightnessUnit(const std::string& bunit);

  /// The unit times that of a spectral axis, written so that programs parse it as meant.
  [[nodiscard]] std::string times(const std::string& spectral_unit) const;

  std::string text;  ///< The header's, or for kelvins and janskys, a standard spelling.
  bool per_beam = false;
  std::optional<double> janskys;  ///< In one unit, if that is a flux per beam or per pixel.
};

}  // namespace teravox
