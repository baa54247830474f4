// What a cube's BUNIT says about flux.
#pragma once

#include <optional>
#include <string>

namespace teravox {

struct BrightnessUnit {
  explicit BrightnessUnit(const std::string& bunit);

  /// Returns this unit times a spectral unit, with brackets where a slash could be misread.
  [[nodiscard]] std::string times(const std::string& spectral_unit) const;

  std::string text;  ///< This is BUNIT, in a standard spelling if it is in kelvins or janskys.
  bool per_beam = false;
  std::optional<double> janskys;  ///< A flux per beam or pixel has this many janskys per unit.
};

}  // namespace teravox
