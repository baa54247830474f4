// The blanks and lines that are missing from a sample of spectra.
#pragma once

#include "common/statistics/quiet_spectra.hpp"

namespace teravox {

struct SpectrumGaps {
  double missing = 0;  ///< This is their number of voxels, over that of the others.
  double length = 1;   ///< This is their mean length, in channels.

  /// A channel whose weight is 0 is missing from all the spectra, and makes no gap.
  static SpectrumGaps of(const SampledSpectra& spectra, const std::vector<double>& weights);

  /// Returns how much more noise a baseline takes because of the gaps. Correlated channels on
  /// either side make up for a short one.
  [[nodiscard]] double factor(double correlation_length) const {
    return 1 + missing * lesser(1.0, length / correlation_length);
  }
};

}  // namespace teravox
