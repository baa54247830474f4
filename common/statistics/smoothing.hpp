// A separable filter: Gaussian on the sky, and a boxcar along the spectral axis.
#pragma once

#include <vector>

#include "common/geometry/box.hpp"

namespace teravox {

/// A voxel becomes output gain x sum(weight x input gain x value) / sum(weight), over the voxels
/// within the bounds that are not blank. A blank stays blank.
struct Smoothing {
  Box bounds;
  std::vector<float> x_weights{1};  ///< An odd number, that add up to 1.
  std::vector<float> y_weights{1};
  Index z_reach = 0;  ///< The boxcar takes this many channels on each side.
  Index first_channel = 0;
  std::vector<float> input_gains;  ///< For each channel from first_channel on.
  std::vector<float> output_gains;
  bool renormalises =
      true;  ///< If not, the division is left out: blanks and the outside count as 0.

  [[nodiscard]] Voxel reach() const {
    return {std::ssize(x_weights) / 2, std::ssize(y_weights) / 2, z_reach};
  }
  /// The voxels that smoothing a box reads.
  [[nodiscard]] Box support(const Box& box) const {
    return box.empty() ? Box{} : overlap({box.begin - reach(), box.end + reach()}, bounds);
  }
  /// The same with the gains of one box's support only.
  [[nodiscard]] Smoothing for_box(const Box& box) const;
};

inline constexpr double fwhm_per_sigma = 2.3548200450309493;

/// Sampled at the pixels as far as 4 sigma, and no further than an axis of this length needs.
std::vector<float> gaussian_weights(double fwhm_pixels, Index axis_length);

}  // namespace teravox
