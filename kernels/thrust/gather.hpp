// Reads scattered voxels.
#pragma once

#include <thrust/transform.h>

#include "kernels/voxel_view.hpp"

namespace teravox {

struct ReadVoxel {
  VoxelView view;
  TERAVOX_HOST_DEVICE float operator()(const Voxel& position) const { return *view.at(position); }
};

/// All pointers are to device memory.
struct GatherVoxels {
  VoxelView view;
  const Voxel* positions;
  Index count;
  float* values;

  template <class Policy>
  void operator()(const Policy& policy) const {
    thrust::transform(policy, positions, positions + count, values, ReadVoxel{view});
  }
};

}  // namespace teravox
