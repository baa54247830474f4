// Radix selection by one block, in shared memory and eight bits a pass, while the voxels stay in
// the card's cache.
#pragma once

#include "common/statistics/groups.hpp"
#include "common/statistics/selection.hpp"
#include "kernels/cuda/streaming.cuh"

namespace teravox::gpu {

/// Holds voxels that a block's threads share. They are fewer than 2^31, so that its loops can
/// divide in 32 bits.
struct BlockGroup {
  static constexpr unsigned digit_bits = 8;
  static constexpr unsigned digits = 1U << digit_bits;
  static constexpr std::size_t shared_bytes = digits * sizeof(unsigned);
  static_assert(digits == block_threads);

  const float* first;
  Voxel strides;
  unsigned width;
  unsigned height;
  unsigned voxels;

  /// Calls `visit(value)` for this thread's share of the values that are not blank.
  template <class Visit>
  __device__ __forceinline__ void for_each(Visit visit) const {
    for (unsigned index = threadIdx.x; index < voxels; index += block_threads) {
      const unsigned row = index / width;
      const float value = __ldg(first + index % width * strides.x + row % height * strides.y +
                                row / height * strides.z);
      if (!is_blank(value)) visit(value);
    }
  }

  template <class State>
  [[nodiscard]] __device__ __forceinline__ State merged(State state) const {
    return merged_in_block(state);
  }

  [[nodiscard]] __device__ __forceinline__ float select(Measure measure, unsigned rank) const {
    auto* const counts = shared_memory<unsigned>();
    std::uint32_t key = 0;
    std::uint32_t known = 0;
    for (unsigned shift = 32; shift > 0;) {
      shift -= digit_bits;
      counts[threadIdx.x] = 0;
      __syncthreads();
      for_each([&](float value) {
        const std::uint32_t own = order_key(measure.of(value));
        if ((own & known) == key) atomicAdd(&counts[own >> shift & (digits - 1U)], 1U);
      });
      __syncthreads();
      // Every thread walks the same counts, which shared memory broadcasts.
      unsigned digit = 0;
      for (; rank >= counts[digit]; ++digit) rank -= counts[digit];
      key |= digit << shift;
      known |= (digits - 1U) << shift;
      __syncthreads();
    }
    return value_of_key(key);
  }
};

/// Counts the values at or below a level, and holds the least above it.
struct Split {
  int through = 0;
  float next = infinity;

  __device__ void merge(const Split& other) {
    through += other.through;
    next = lesser(next, other.next);
  }
};

/// The group has `count` values, and at least one. It has the functions that a BlockGroup has.
template <class Group>
__device__ __forceinline__ RankedPair select_pair(const Group& group, Measure measure, int count,
                                                  double fraction) {
  const auto rank = static_cast<int>(RankedPair::rank_for(count, fraction));
  const float lower = group.select(measure, rank);
  Split split;
  group.for_each([&](float value) {
    const float own = measure.of(value);
    split.merge(own <= lower ? Split{1, infinity} : Split{0, own});
  });
  split = group.merged(split);
  return {lower, split.through > rank + 1 || rank + 1 == count ? lower : split.next, count};
}

}  // namespace teravox::gpu
