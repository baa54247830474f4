// Feeds a chunk to the streaming kernels as blocks of whole vectors.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "common/host/thread_pool.hpp"
#include "common/statistics/counts.hpp"
#include "kernels/api/voxel_view.hpp"

namespace teravox::cpu {

/// Its length is a multiple of block_granule, at most max_block. Short rows are packed together and
/// padded with blanks, which count in nothing, so no kernel has a loop for leftovers.
using Block = std::span<const float>;
inline constexpr Index block_granule = 64;
inline constexpr Index max_block = 4096;

/// A thread's unit of work: long enough to stream, short enough to share out evenly.
inline constexpr Index piece_voxels = Index{1} << 18;

void for_each_block(const VoxelView& view, const Box& chunk,
                    const std::function<void(Block)>& visit);

/// Merges in a fixed order, so rounding does not depend on the number of threads.
template <class State, class Kernel>
State reduce_blocks(ThreadPool& pool, const VoxelView& view, const Box& chunk, Kernel kernel) {
  const std::vector<Box> pieces = cut_into_pieces(chunk, piece_voxels);
  std::vector<State> states(pieces.size());
  pool.for_each(std::ssize(pieces), [&](Index piece, int /*worker*/) {
    State state;
    for_each_block(view, pieces[piece], [&](Block block) { state.merge(kernel(block)); });
    states[piece] = state;
  });
  State total;
  for (const State& state : states) total.merge(state);
  return total;
}

/// Writes the slots of some of a block's values, in any order, and returns how many it wrote.
/// There is room for a granule more than the block holds.
using SlotFinder = std::function<Index(Block block, std::int32_t* slots)>;

/// Counts how often each slot is found. The slot numbered `slots` is thrown away.
/// Counting takes less cache if no slot is `peaked`, or found far more often than the rest.
Counts count_slots(ThreadPool& pool, const VoxelView& view, const Box& chunk, int slots,
                   const SlotFinder& find, bool peaked = true);

}  // namespace teravox::cpu
