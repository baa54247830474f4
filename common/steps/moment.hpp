// The step behind moment maps.
#pragma once

#include <vector>

#include "common/statistics/sums.hpp"
#include "common/steps/noise.hpp"

namespace teravox {

struct CollapseStep {
  static constexpr const char* name = "collapse";
  using Result = SkySums;

  CubeBox input;
  float above = -infinity;
  HeldClip clip;
  int terms = 0;
  std::vector<double> weights;  ///< There are `terms` weights for each channel of the box.
};

}  // namespace teravox
