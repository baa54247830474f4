// What the ray kernel's two samplers share. A sampler reads the samples of a block's rays. A warp's
// rays are neighbours in a row of the lattice, and each thread has several rays of one column.
//
// For each leg, every thread of the block calls `prepare(leg, wish)`, which gives its Plan.
// Then `walk<Loop>(leg, take)` calls `take(sample, samples)` with each sample's number in the
// leg, and its value on each of the thread's rays.
#pragma once

#include "kernels/api/interpolation.hpp"
#include "kernels/cuda/ray_shading.cuh"

namespace teravox::gpu {

/// What a thread does with a leg.
enum class Plan : std::uint8_t { skip, interior, general };

/// A barrier, after which the block's threads agree on their loop. A warp whose threads took
/// different loops would run both.
__device__ __forceinline__ Plan agree_on_loop(Plan wish) {
  const bool is_general = __syncthreads_or(wish == Plan::general ? 1 : 0) != 0;
  return is_general && wish != Plan::skip ? Plan::general : wish;
}

/// As mix(), except that `b` may be anything, even blank, where it has no weight.
__device__ __forceinline__ float mix_if_weighed(float a, float b, float weight) {
  const float rest = fmaf(-weight, a, a);
  return weight > 0 ? fmaf(weight, b, rest) : rest;
}

}  // namespace teravox::gpu
