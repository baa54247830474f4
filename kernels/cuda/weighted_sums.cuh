// What the filters keep between their passes: sums of values, and of the weights that they had.
#pragma once

#include "common/geometry/box.hpp"
#include "kernels/cuda/launch.cuh"

namespace teravox::gpu {

struct alignas(8) Weighted {
  float sum;
  float weight;

  __device__ void add(float share, Weighted other) {
    sum = fmaf(share, other.sum, sum);
    weight = fmaf(share, other.weight, weight);
  }
};

struct Stage {
  Weighted* values;
  Box box;
};

}  // namespace teravox::gpu
