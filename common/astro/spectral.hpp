// Spectral types, as FITS names them (FREQ, VRAD, VOPT, WAVE, ...), and conversions between them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace teravox {

inline constexpr double speed_of_light = 299792458.0;

/// Returns a type's SI unit: empty for a ratio, and null if FITS does not define the type.
const char* spectral_unit(const std::string& type);

/// Returns FREQ, VRAD, WAVE, WAVN or ENER for a unit that measures one of them, and otherwise "".
std::string spectral_type_in(std::string_view unit);

/// Returns VOPT for a wavelength or a redshift, and VRAD for any other type.
std::string usual_velocity_type(const std::string& type);

/// Says whether a type is a velocity or a redshift, rather than a frequency or a wavelength.
bool is_relative_to_rest(const std::string& type);

/// Converts a value in SI units, or returns NaN if it has no meaning in the other type. Throws,
/// saying what would work, if the conversion needs a rest frequency and there is none.
double convert_spectral(double value, const std::string& from, const std::string& to,
                        std::optional<double> rest_frequency_hz);

}  // namespace teravox
