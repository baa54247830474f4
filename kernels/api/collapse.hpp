// The kernel behind moment maps: weighted sums along the spectral axis.
#pragma once

#include <optional>
#include <span>

#include "common/statistics/sums.hpp"
#include "kernels/api/kernel.hpp"
#include "kernels/api/sigma_clip.hpp"

namespace teravox {

/// Which voxels count, and the bricks that say where none does.
struct VoxelChoice {
  float above = -infinity;
  std::optional<SigmaClip> clip = {};  ///< If set, `above` is unused.
  BrickGrid grid;
  const ValueRange* bricks =
      nullptr;  ///< Of values, or with a clip, of significance. Null: skip nothing.
};

struct Collapse {
  VoxelView view;
  Box chunk;
  VoxelChoice choice;
  int terms = 0;
  std::span<const double> weights;  ///< On the host: `terms` for each channel of the chunk.
};

namespace kernel {

inline Kernel<SkySums(const Collapse& request)> collapse{"collapse"};

}  // namespace kernel

}  // namespace teravox
