// Measures each channel's noise, and the correlation between channels, from quiet spectra.
#pragma once

#include <vector>

#include "common/statistics/quiet_spectra.hpp"

namespace teravox {

/// A weaker correlation is taken as 0, however well it is measured.
inline constexpr double least_correlation = 0.01;

/// The covariance of channels i and j is sigmas[i] x sigmas[j] x correlation[|i - j| - 1].
struct NoiseCovariance {
  std::vector<double> sigmas;       ///< These are NaN where too few voxels are quiet.
  std::vector<double> correlation;  ///< The list ends with the last lag that is significant.
  double precision = blank;         ///< This is the usual standard error of a sigma, as a fraction.
  bool dies_out = true;             ///< If not, the correlation reaches beyond its list.
};

/// Takes off the simplest baseline after which the correlation dies out, since a continuum looks
/// like correlation at every lag. The noise that the baseline takes with it is put back.
NoiseCovariance measure_covariance(const QuietSpectra& spectra);

/// Measures only the sigmas, for a correlation that is known.
NoiseCovariance measure_sigmas(const QuietSpectra& spectra, const std::vector<double>& correlation);

}  // namespace teravox
