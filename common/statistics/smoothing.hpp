// A separable filter: Gaussian on the sky, and a boxcar or any weights along the spectral axis.
#pragma once

#include <cstdint>
#include <vector>

#include "common/geometry/box.hpp"

namespace teravox {

/// Returns the voxels within `bounds` that a filter of this reach reads for a box.
inline Box support_of(const Box& box, const Box& bounds, Voxel reach) {
  return box.empty() ? Box{} : overlap({box.begin - reach, box.end + reach}, bounds);
}

/// A voxel becomes output gain x sum(weight x input gain x value) / sum(weight), over the voxels
/// within the bounds that are not blank. A blank stays blank. Where the weights add up to 0, the
/// voxel alone counts.
struct Smoothing {
  /// Says which of the missing voxels count as 0. The others are left out.
  enum class Zeros : std::uint8_t {
    none,
    beyond_bounds,
    all,  ///< Nothing is then divided by sum(weight).
  };

  Box bounds;
  std::vector<float> x_weights{1};  ///< The weights are odd in number, and add up to 1.
  std::vector<float> y_weights{1};
  Index z_reach = 0;  ///< The filter takes this many channels on each side.
  Index first_channel = 0;
  std::vector<float> input_gains;  ///< There is one for each channel from first_channel on.
  std::vector<float> output_gains;
  Zeros zeros = Zeros::none;
  /// Unless this is empty, it replaces the boxcar. It has 2 x z_reach + 1 weights, of any sum.
  std::vector<float> z_weights = {};

  [[nodiscard]] Voxel reach() const {
    return {std::ssize(x_weights) / 2, std::ssize(y_weights) / 2, z_reach};
  }
  /// Returns the weight of the channel that lies `offset` further on.
  [[nodiscard]] float z_weight(Index offset) const {
    return z_weights.empty() ? 1 / static_cast<float>(2 * z_reach + 1)
                             : z_weights[offset + z_reach];
  }
  /// Returns the weight that a whole spectrum beyond the bounds has.
  [[nodiscard]] float padding_weight() const;
  /// Returns the voxels that must be read to smooth a box.
  [[nodiscard]] Box support(const Box& box) const { return support_of(box, bounds, reach()); }
  /// Returns a copy that keeps only the gains needed to smooth this box.
  [[nodiscard]] Smoothing for_box(const Box& box) const;
};

inline constexpr double fwhm_per_sigma = 2.3548200450309493;

/// Samples a Gaussian at whole pixels out to 4 sigma, but no further than the axis is long.
std::vector<float> gaussian_weights(double fwhm_pixels, Index axis_length);

/// Shortens a filter that is longer than it need be for an axis. The weight that is cut off goes to
/// the two new ends, which no voxel of the axis ever meets.
std::vector<float> folded_weights(const std::vector<float>& weights, Index axis_length);

}  // namespace teravox
