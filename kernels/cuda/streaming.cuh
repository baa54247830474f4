// What the streaming kernels share: reading a chunk with wide loads, and merging a block's states.
#pragma once

#include <cstdint>

#include "kernels/cuda/launch.cuh"

namespace teravox::gpu {

/// A warp takes one segment at a time, which is at most this many voxels of one contiguous run.
inline constexpr Index segment_voxels = 2048;

/// Each thread keeps this many 16-byte loads in flight. With four blocks on a multiprocessor that
/// makes 64 kB, and an H100 needs about 16 kB to cover its memory's latency.
inline constexpr int quads_in_flight = 4;

TERAVOX_HOST_DEVICE inline Index segment_count(const Spans& runs) {
  return ceil_div(runs.shape.x, segment_voxels) * runs.shape.y * runs.shape.z;
}

/// Returns enough blocks to fill the card. There are also enough that 32 bits can count any block's
/// voxels, and that a float can count any thread's.
inline Index streaming_blocks(const Workspace& workspace, const Spans& runs) {
  const Index most = ceil_div(segment_count(runs), block_warps);
  return lesser(most, greater(workspace.multiprocessors * 16, most / 65536));
}

/// Shares the runs among `blocks` blocks, of which this is number `block`. Each thread calls
/// `visit(values)` on its own, with Registers that hold its share and are padded with blanks.
template <class Visit>
__device__ __forceinline__ void for_each_batch(const Spans& runs, Index block, Index blocks,
                                               Visit visit) {
  const int lane = static_cast<int>(threadIdx.x) % warp_size;
  const Index per_run = ceil_div(runs.shape.x, segment_voxels);
  const Index segments = segment_count(runs);
  for (Index segment = block * block_warps + threadIdx.x / warp_size; segment < segments;
       segment += blocks * block_warps) {
    const Index run = segment / per_run;
    const Index skipped = (segment - run * per_run) * segment_voxels;
    const Index z = run / runs.shape.y;
    const float* const values = runs.start(run - z * runs.shape.y, z) + skipped;
    const auto length = static_cast<int>(lesser(segment_voxels, runs.shape.x - skipped));

    // A 16-byte load must be aligned, so up to three voxels at each end go singly.
    const auto misaligned =
        static_cast<int>(reinterpret_cast<std::uintptr_t>(values) / sizeof(float) % 4);
    const int head = lesser(length, (4 - misaligned) % 4);
    const int quads = (length - head) / 4;
    const int tail = head + 4 * quads + lane;
    if (lane < head || tail < length) {
      visit(Registers<float, 2>{lane < head ? __ldg(values + lane) : blank,
                                tail < length ? __ldg(values + tail) : blank});
    }
    const auto* const body = reinterpret_cast<const float4*>(values + head);
    TERAVOX_NOT_UNROLLED
    for (int first = lane; first < quads; first += quads_in_flight * warp_size) {
      // All loads come before the visit, since the compiler cannot move one past an atomic.
      Registers<float, 4 * quads_in_flight> batch;
      TERAVOX_UNROLLED
      for (int turn = 0; turn < quads_in_flight; ++turn) {
        const int index = first + turn * warp_size;
        const float4 quad =
            index < quads ? __ldg(body + index) : float4{blank, blank, blank, blank};
        batch[4 * turn] = quad.x;
        batch[4 * turn + 1] = quad.y;
        batch[4 * turn + 2] = quad.z;
        batch[4 * turn + 3] = quad.w;
      }
      visit(batch);
    }
  }
}

/// This is like for_each_batch(), but calls `visit(value)` for each value.
template <class Visit>
__device__ __forceinline__ void for_each_voxel(const Spans& runs, Index block, Index blocks,
                                               Visit visit) {
  for_each_batch(runs, block, blocks, [&](const auto& batch) {
    TERAVOX_UNROLLED
    for (const float value : batch.values) visit(value);
  });
}

/// Returns the state of the lane `distance` above this one.
template <class State>
__device__ __forceinline__ State shuffled_down(const State& state, unsigned distance) {
  struct Words {
    std::uint32_t word[sizeof(State) / 4];  // NOLINT(*-avoid-c-arrays): device code
  };
  auto words = same_bits<Words>(state);
  for (std::uint32_t& word : words.word) word = __shfl_down_sync(0xffffffffU, word, distance);
  return same_bits<State>(words);
}

template <class State>
inline constexpr std::size_t merge_bytes = block_warps * sizeof(State);

/// Every thread of the block must call this, and gets the merge of all their states. It uses the
/// first merge_bytes of shared memory.
template <class State>
__device__ __forceinline__ State merged_in_block(State state) {
  for (unsigned distance = warp_size / 2; distance > 0; distance /= 2) {
    state.merge(shuffled_down(state, distance));
  }
  auto* const of_warps = shared_memory<State>();
  if (threadIdx.x % warp_size == 0) of_warps[threadIdx.x / warp_size] = state;
  __syncthreads();
  state = of_warps[0];
  for (int warp = 1; warp < block_warps; ++warp) state.merge(of_warps[warp]);
  __syncthreads();
  return state;
}

/// This is like merged_in_block(), but stores the result in the block's entry of `results`.
template <class State>
__device__ __forceinline__ void store_merged(const State& state, State* results) {
  const State total = merged_in_block(state);
  if (threadIdx.x == 0) results[blockIdx.x] = total;
}

template <class State>
State merged(std::span<const State> states) {
  State total;
  for (const State& state : states) total.merge(state);
  return total;
}

}  // namespace teravox::gpu
