// The step that measures the noise of channels, from a sample of the sky.
#pragma once

#include <vector>

#include "common/statistics/sample_noise.hpp"
#include "common/steps/step.hpp"

namespace teravox {

/// Each client is sent the whole sample of some blocks of channels, and measures each block. The
/// result therefore does not depend on how the cube is shared out.
struct SampleNoiseStep {
  static constexpr const char* name = "sample noise";
  using Result = std::vector<SampleNoise>;

  HoldingId cube = 0;
  std::vector<Box> strips;                 ///< These are equally long parts of rows. z is not used.
  Index step = 1;                          ///< See SampleNoise.
  std::vector<std::vector<Range>> blocks;  ///< There is a list for each client.
};

}  // namespace teravox
