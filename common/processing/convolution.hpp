// Convolves each channel with a Gaussian of any shape, as a few passes along lines of pixels.
#pragma once

#include <vector>

#include "common/geometry/box.hpp"
#include "common/geometry/covariance.hpp"

namespace teravox {

/// A pixel becomes the sum, over a pass's taps, of the weight times the pixel at that offset.
struct PlaneFilter {
  struct Tap {
    int x;
    int y;
    float weight;
  };
  struct Pass {
    std::vector<Tap> taps;
    Voxel reach;
  };

  /// Returns passes that together act as a Gaussian with this covariance, in square pixels. That
  /// holds on a sampled beam even if the Gaussian is far thinner than a pixel.
  static PlaneFilter gaussian(const Covariance& covariance);

  [[nodiscard]] Voxel reach() const;

  std::vector<Pass> passes;  ///< There is at least one.
  /// Thin Gaussians have negative taps, which can cancel the others among blanks. A pixel keeps its
  /// own value if the weights of those that count add up to less than this.
  float least_weight = 0;
};

struct ChannelBlur {
  Covariance covariance;
  float gain = 1;  ///< If this is NaN, the channel becomes blank.

  friend bool operator==(const ChannelBlur&, const ChannelBlur&) = default;
};

/// A voxel becomes gain x sum(weight x value) / sum(weight), over the voxels of its channel that
/// are within the bounds and not blank. A blank stays blank.
struct Convolution {
  Box bounds;
  std::vector<ChannelBlur> channels;  ///< There is one for each channel of the bounds.
  Voxel reach;                        ///< No channel's filter reaches further.
  Index taps = 0;                     ///< No channel's filter has more.
  bool pads_with_zeros = false;       ///< If so, voxels beyond the bounds count too, as 0.

  static Convolution of(const Box& bounds, std::vector<ChannelBlur> channels);

  [[nodiscard]] const ChannelBlur& of_channel(Index z) const {
    return channels[z - bounds.begin.z];
  }
  /// Returns the voxels that must be read to convolve a box.
  [[nodiscard]] Box support(const Box& box) const {
    return overlap({box.begin - reach, box.end + reach}, bounds);
  }
};

}  // namespace teravox
