// The one parser of units, for headers, catalogues and the command line.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace teravox {

struct Unit {
  std::string name;            ///< The spelling of the FITS standard, such as "Jy beam-1 km s-1".
  double scale = 1;            ///< The unit's size in SI units and degrees.
  std::vector<double> powers;  ///< The power of each of wcslib's fundamental units.
  bool is_per_wavelength = false;
  /// If the text can be read in two ways, this says which was taken.
  std::string assumption = {};

  /// Returns the unit's size in another, or nothing if that measures something else. `other` is
  /// spelt as the FITS standard says.
  [[nodiscard]] std::optional<double> in(const std::string& other) const;
};

/// Reads a product of units, in the standard's spelling or in those that programs and people use:
/// "JY/B*M/S", "K (Tmb) km/s", "10**(-20)*erg/s/cm**2/Å". A slash divides by the next factor
/// only. Case matters only where the standard gives both spellings a meaning, as with mHz and MHz.
std::optional<Unit> parse_unit(std::string_view text);

/// Returns the size of `text` in the unit `wanted`. Because the quantity is known, a velocity may
/// also have lost its punctuation, as in "km_s" or "ms".
std::optional<double> unit_size(std::string_view text, const std::string& wanted);

struct NumberWithUnit {
  double number = 0;
  std::string_view unit;  ///< This is empty for a bare number.
};

/// Splits what people type, such as "1200km/s". Returns nothing unless it starts with a number.
std::optional<NumberWithUnit> split_unit(std::string_view text);

}  // namespace teravox
