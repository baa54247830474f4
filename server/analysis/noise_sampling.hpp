// Chooses a sample of a cube's whole sky, and has the clients measure its noise.
#pragma once

#include <memory>
#include <vector>

#include "common/statistics/sample_noise.hpp"
#include "server/cubes/placed_cube.hpp"

namespace teravox {

/// The cube's channels are cut into blocks in the same way for every request.
struct SampledNoise {
  struct Block {
    Range channels;
    SampleNoise noise;
  };
  Index step = 1;  ///< See SampleNoise.
  std::vector<Block> blocks;
};

/// Returns the blocks that hold the box's channels. The service remembers them with the cube.
std::shared_ptr<const SampledNoise> sample_noise(Job& job, const RequestedCube& requested);

}  // namespace teravox
