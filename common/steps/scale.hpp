// The step that multiplies each channel by a factor of its own.
#pragma once

#include "common/statistics/pixel_weights.hpp"
#include "common/steps/step.hpp"

namespace teravox {

/// Each client sets its piece of `target` from the same voxels of the cube that lends them.
struct ScaleStep {
  static constexpr const char* name = "scale";
  using Result = Nothing;

  Loans loans;
  HoldingId target = 0;
  Box piece;
  std::vector<double> factors;  ///< There is one for each channel of the piece.
  PixelWeights weights;
};

}  // namespace teravox
