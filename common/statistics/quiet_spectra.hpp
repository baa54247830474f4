// Strips a sample of spectra of their continuum and their lines, which leaves the noise.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/geometry/box.hpp"

namespace teravox {

/// Holds the same pixels in each of some consecutive channels, with the pixel varying fastest.
struct SampledSpectra {
  Index pixels = 0;
  Index channels = 0;
  std::vector<float> values;

  [[nodiscard]] std::span<float> channel(Index z) {
    return std::span(values).subspan(z * pixels, pixels);
  }
  [[nodiscard]] std::span<const float> channel(Index z) const {
    return std::span(values).subspan(z * pixels, pixels);
  }
};

/// Returns the value below which a fraction of the finite values lie, or NaN if there are none.
double quantile_of(std::vector<double> values, double fraction);

/// A spectrum needs this many channels for each term of its baseline.
inline constexpr Index channels_per_baseline_term = 8;

/// Finds the voxels that hold no emission or absorption, by clipping at several widths of line.
class QuietSpectra {
 public:
  explicit QuietSpectra(SampledSpectra spectra);

  /// A baseline has no terms, or is a constant, or is a straight line. Short spectra allow fewer.
  [[nodiscard]] int most_terms() const { return most_terms_; }
  /// Each channel has this weight in the baselines. A channel without noise has 0.
  [[nodiscard]] const std::vector<double>& weights() const { return weights_; }
  [[nodiscard]] double quiet_fraction(Range channels) const;
  /// Returns the quiet voxels less each pixel's least-squares baseline. The others are blank.
  [[nodiscard]] SampledSpectra residuals(int terms) const;

 private:
  [[nodiscard]] SampledSpectra less_medians() const;
  [[nodiscard]] SampledSpectra less_baselines(int terms) const;
  /// Takes each channel's median off the spectra, and puts the residuals in units of its noise.
  void standardise(SampledSpectra& residuals);
  /// Marks the spectra that scatter far more than the calmest, as those full of emission do.
  void mark_busy_pixels(const SampledSpectra& standardised);
  /// Marks the lines that stand out at this width, and blanks them in `standardised`.
  void mark_lines(SampledSpectra& standardised, Index width);

  SampledSpectra spectra_;
  int most_terms_;
  std::vector<std::uint8_t> is_loud_;
  std::vector<double> weights_;
};

}  // namespace teravox
