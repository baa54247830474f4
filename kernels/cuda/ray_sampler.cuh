// What the ray kernel's two samplers share. A sampler reads the samples of a block's rays. A warp's
// rays are neighbours in a row of the lattice, and each thread has several rays of one column.
//
// For each Leg, every thread of the block calls `prepare(leg, wish)`, which returns its Plan. Then
// `walk<Loop>(leg, take)` calls `take(sample, samples)` with each sample's number in the leg and
// its value on each of the thread's rays.
#pragma once

#include "kernels/api/interpolation.hpp"
#include "kernels/cuda/ray_shading.cuh"

namespace teravox::gpu {

/// A thread either skips a leg or walks it with one of the two Loops.
enum class Plan : std::uint8_t { skip, interior, general };

/// This is a barrier that makes the block's threads agree on one loop, because a warp whose threads
/// chose different loops would run both.
__device__ __forceinline__ Plan agree_on_loop(Plan wish) {
  const bool is_general = __syncthreads_or(wish == Plan::general ? 1 : 0) != 0;
  return is_general && wish != Plan::skip ? Plan::general : wish;
}

/// This is like mix(), except that `b` may be anything, even blank, if its weight is zero.
__device__ __forceinline__ float mix_if_weighed(float a, float b, float weight) {
  const float rest = fmaf(-weight, a, a);
  return weight > 0 ? fmaf(weight, b, rest) : rest;
}

}  // namespace teravox::gpu
