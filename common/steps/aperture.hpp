// The step behind spectra.
#pragma once

#include <vector>

#include "common/statistics/pixel_weights.hpp"
#include "common/statistics/sums.hpp"
#include "common/steps/step.hpp"

namespace teravox {

struct ApertureSum {
  Sum plain;
  double weighted = 0;
};

struct ChannelSums {
  Index first_channel = 0;
  std::vector<ApertureSum> channels;
  Box extent = {};  ///< No voxel outside this box has counted. With a mask, it may be small.
};

struct ApertureStep {
  static constexpr const char* name = "aperture";
  using Result = ChannelSums;

  CubeBox input;
  std::vector<Range> spans;  ///< These are the aperture's ranges of x, for each y of the box.
  PixelWeights weights;
};

}  // namespace teravox
