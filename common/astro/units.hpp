// The many spellings of the units of angles, spectral values and fluxes.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace teravox {

/// A kind's base unit is the degree, the hertz, the metre per second, the metre or the jansky.
enum class UnitKind : std::uint8_t { angle, frequency, velocity, length, flux };

struct Unit {
  const char* name;  ///< The spelling of the FITS standard.
  UnitKind kind;
  double in_base = 1;
};

/// Looks up a spelling in any case, so there is neither a millihertz nor a megametre.
std::optional<Unit> unit_named(std::string_view text);

/// The same where the kind is known, so punctuation can be ignored too: "km_s" and "[deg]" are
/// found. Any other unit of that kind is found if it is spelt as the FITS standard says.
std::optional<Unit> unit_named(std::string_view text, UnitKind kind);

}  // namespace teravox
