// What a cube's unit says about flux.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "common/astro/units.hpp"

namespace teravox {

enum class Brightness : std::uint8_t {
  kelvin,
  jansky_per_beam,
  jansky_per_pixel,
  jansky_per_steradian
};

struct BrightnessUnit {
  /// A moment-0 map holds a brightness that has been integrated over one of these.
  enum class Integral : std::uint8_t { none, km_per_s, hertz };

  explicit BrightnessUnit(const std::string& bunit);

  /// Returns this unit times that of a spectral axis, written so that programs parse it as meant.
  [[nodiscard]] std::string times(const std::string& spectral_unit) const;

  /// This is the header's text, or a standard spelling for kelvins and for janskys per beam or
  /// pixel.
  std::string text;
  std::optional<Unit> parsed;
  bool per_beam = false;  ///< This may be set even if the rest of the unit cannot be read.
  bool per_pixel = false;
  /// This is set for a flux or a count that names no area, and so may be meant for each pixel.
  bool may_be_per_pixel = false;

  // If the unit is a brightness, it is `multiple` times `measure` times `integral`.
  std::optional<Brightness> measure;
  Integral integral = Integral::none;
  double multiple = 1;
};

}  // namespace teravox
