// The kernel behind moment maps: weighted sums along the spectral axis.
#pragma once

#include <optional>
#include <span>

#include "common/statistics/sums.hpp"
#include "kernels/api/kernel.hpp"
#include "kernels/api/sigma_clip.hpp"

namespace teravox {

/// Says which voxels count. Each brick's range lets a kernel skip the bricks in which none does.
struct VoxelChoice {
  float above = -infinity;
  std::optional<SigmaClip> clip = {};  ///< If this is set, `above` is ignored.
  BrickGrid grid;
  /// These are ranges of values, or of significance under a clip. If null, no brick is skipped.
  const ValueRange* bricks = nullptr;
};

struct Collapse {
  VoxelView view;
  Box chunk;
  VoxelChoice choice;
  int terms = 0;
  std::span<const double> weights;  ///< In host memory, with `terms` weights for each channel.
};

namespace kernel {

inline Kernel<SkySums(const Collapse& request)> collapse{"collapse"};

}  // namespace kernel

}  // namespace teravox
