// A separable filter: Gaussian on the sky, and a boxcar or Hanning's window along the spectral
// axis.
#pragma once

#include <vector>

#include "common/geometry/box.hpp"

namespace teravox {

/// A voxel becomes output gain x sum(weight x input gain x value) / sum(weight), over the voxels
/// within the bounds that are not blank. A blank stays blank.
struct Smoothing {
  Box bounds;
  std::vector<float> x_weights{1};  ///< The weights are odd in number, and add up to 1.
  std::vector<float> y_weights{1};
  Index z_reach = 0;  ///< The boxcar takes this many channels on each side.
  Index first_channel = 0;
  std::vector<float> input_gains;  ///< There is one for each channel from first_channel on.
  std::vector<float> output_gains;
  /// If this is false, the division is left out, so blanks and voxels out of bounds count as 0.
  bool renormalises = true;
  int middle_times =
      1;  ///< The boxcar counts its middle channel this often. Hanning's window has 2.

  [[nodiscard]] Voxel reach() const {
    return {std::ssize(x_weights) / 2, std::ssize(y_weights) / 2, z_reach};
  }
  /// Returns the voxels that must be read to smooth a box.
  [[nodiscard]] Box support(const Box& box) const {
    return box.empty() ? Box{} : overlap({box.begin - reach(), box.end + reach()}, bounds);
  }
  /// Returns a copy that keeps only the gains needed to smooth this box.
  [[nodiscard]] Smoothing for_box(const Box& box) const;
};

inline constexpr double fwhm_per_sigma = 2.3548200450309493;

/// Samples a Gaussian at whole pixels out to 4 sigma, but no further than the axis is long.
std::vector<float> gaussian_weights(double fwhm_pixels, Index axis_length);

}  // namespace teravox
