// Spectral types, as FITS names them (FREQ, VRAD, VOPT, WAVE, ...), and conversions between them.
#pragma once

#include <optional>
#include <string>

namespace teravox {

inline constexpr double speed_of_light = 299792458.0;

/// The SI unit, which is empty for a ratio. Null for a type that FITS does not define.
const char* spectral_unit(const std::string& type);

/// VOPT for a wavelength or a redshift, and VRAD for the rest.
std::string usual_velocity_type(const std::string& type);

/// Whether it is a velocity or a redshift, rather than a frequency or a wavelength.
bool is_relative_to_rest(const std::string& type);

/// Values are in SI units. Throws, saying what would work, if the conversion needs a rest frequency
/// and there is none. NaN if the value has no meaning in the other type.
double convert_spectral(double value, const std::string& from, const std::string& to,
                        std::optional<double> rest_frequency_hz);

}  // namespace teravox
