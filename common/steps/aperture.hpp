// The step behind spectra.
#pragma once

#include <vector>

#include "common/statistics/sums.hpp"
#include "common/steps/step.hpp"

namespace teravox {

using ChannelSums = PerChannel<Sum>;

struct ApertureStep {
  static constexpr const char* name = "aperture";
  using Result = ChannelSums;

  CubeBox input;
  std::vector<Range> spans;  ///< These are the aperture's ranges of x, for each y of the box.
};

}  // namespace teravox
