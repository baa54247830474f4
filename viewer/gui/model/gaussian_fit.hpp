// Fits Gaussians on a constant baseline to one spectrum, by least squares.
#pragma once

#include <optional>
#include <span>
#include <vector>

namespace teravox::gui {

struct Estimate {
  double value = 0;
  /// This is a standard deviation. It takes the residuals for noise, and channels as independent.
  double error = 0;
};

struct FittedGaussian {
  Estimate peak;
  Estimate centre;
  Estimate fwhm;
  Estimate area;
};

struct GaussianFit {
  std::vector<FittedGaussian> lines;  ///< They are in the order of their centres.
  Estimate baseline;

  [[nodiscard]] double at(double x) const;
};

/// `x` must rise or fall, and blank values are left out. Returns nothing if there are too few
/// values, or if they do not determine that many lines.
std::optional<GaussianFit> fit_gaussians(std::span<const double> x, std::span<const double> values,
                                         int count);

}  // namespace teravox::gui
