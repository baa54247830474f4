// Feeds a chunk to the streaming kernels as blocks of whole vectors.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "common/host/thread_pool.hpp"
#include "common/statistics/counts.hpp"
#include "kernels/api/voxel_view.hpp"

namespace teravox::cpu {

/// A block's length is a multiple of block_granule, up to max_block. Short rows are packed together
/// and padded with blanks, which kernels ignore, so no kernel needs a loop for leftovers.
using Block = std::span<const float>;
inline constexpr Index block_granule = 64;
inline constexpr Index max_block = 4096;

/// A thread takes this many voxels at a time: enough to stream, but few enough to share evenly.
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

/// Writes the slots (counter numbers) of some of a block's values, in any order, and returns how
/// many it wrote. `slots` has room for block_granule more entries than the block has.
using SlotFinder = std::function<Index(Block block, std::int32_t* slots)>;

/// Counts how often each slot is found, and discards the slot numbered `slots`. Turn `peaked` off
/// if no slot is far more common than the rest, and counting will take less cache.
Counts count_slots(ThreadPool& pool, const VoxelView& view, const Box& chunk, int slots,
                   const SlotFinder& find, bool peaked = true);

}  // namespace teravox::cpu
