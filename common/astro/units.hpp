// The many spellings of the units of angles, spectral values and fluxes.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace teravox {

/// A kind's base unit is the degree, the hertz, the metre per second, the metre or the jansky.
enum class UnitKind : std::uint8_t { angle, frequency, velocity, length, flux };

struct Unit {
  const char* name;  ///< This is the spelling of the FITS standard.
  UnitKind kind;
  double in_base = 1;
};

/// Ignores case, so "mHz" means megahertz and "Mm" means millimetre.
std::optional<Unit> unit_named(std::string_view text);

/// Looks up a unit of a known kind. It ignores punctuation too, so "km_s" and "[deg]" are found.
/// Any other unit of that kind is found if it is spelt as the FITS standard says.
std::optional<Unit> unit_named(std::string_view text, UnitKind kind);

}  // namespace teravox
