#include "kernels/cpu/blocks.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace teravox::cpu {
namespace {

/// Shorter runs are cheaper to copy together than to reduce one by one.
constexpr Index shortest_block_in_place = 1024;

/// Neighbouring voxels of noise fall in the same few bins. Spreading them over several copies of
/// the counters lets an increment start before the previous one has been stored.
template <Index copies>
class SlotCounters {
 public:
  explicit SlotCounters(int slots) : slots_(slots), counters_((slots + 1) * copies) {}

  /// Counting leaves the memory idle, so it fetches the values that follow `block` meanwhile.
  void add(const std::int32_t* slots, Index count, Block block) {
    constexpr Index cache_line = 16;
    const Index values_per_slot = 4 * count < 3 * std::ssize(block) ? 2 : 1;
    const float* upcoming = std::to_address(block.end());
    std::uint32_t* const counters = counters_.data();
    Index index = 0;
    for (; index + cache_line <= count; index += cache_line) {
      __builtin_prefetch(upcoming, 0, 2);
      __builtin_prefetch(upcoming + (values_per_slot - 1) * cache_line, 0, 2);
      upcoming += values_per_slot * cache_line;
#pragma GCC unroll 16
      for (Index next = 0; next < cache_line; ++next) {
        ++counters[slots[index + next] * copies + next % copies];
      }
    }
    for (; index < count; ++index) ++counters[slots[index] * copies];
  }

  void move_into(Counts& counts) {
    for (Index index = 0; index < slots_ * copies; ++index) {
      counts.slots[index / copies] += std::exchange(counters_[index], 0);
    }
  }

 private:
  Index slots_;
  std::vector<std::uint32_t> counters_;
};

template <Index copies>
Counts count_in_copies(ThreadPool& pool, const VoxelView& view, const Box& chunk, int slots,
                       const SlotFinder& find) {
  Counts counts{std::vector<Index>(static_cast<std::size_t>(slots))};
  std::vector tallies(static_cast<std::size_t>(pool.size()), SlotCounters<copies>(slots));
  constexpr Index most_for_32_bits = Index{1} << 31;
  for (const Box& batch : cut_into_pieces(chunk, most_for_32_bits)) {
    const std::vector<Box> pieces = cut_into_pieces(batch, piece_voxels);
    pool.for_each(std::ssize(pieces), [&](Index piece, int worker) {
      alignas(64) std::array<std::int32_t, max_block + block_granule> found;
      for_each_block(view, pieces[piece], [&](Block block) {
        tallies[worker].add(found.data(), find(block, found.data()), block);
      });
    });
    for (auto& tally : tallies) tally.move_into(counts);
  }
  return counts;
}

}  // namespace

void for_each_block(const VoxelView& view, const Box& chunk,
                    const std::function<void(Block)>& visit) {
  if (chunk.empty()) return;
  alignas(64) std::array<float, max_block> packed;
  Index held = 0;
  const auto flush = [&] {
    const Index padded = ceil_div(held, block_granule) * block_granule;
    std::fill(packed.begin() + held, packed.begin() + padded, blank);
    if (padded > 0) visit({packed.data(), static_cast<std::size_t>(padded)});
    held = 0;
  };

  const Spans runs(view, chunk);
  for (Index z = 0; z < runs.shape.z; ++z) {
    for (Index y = 0; y < runs.shape.y; ++y) {
      const float* values = runs.start(y, z);
      Index left = runs.shape.x;
      while (left >= shortest_block_in_place) {
        const Index length = std::min(max_block, left / block_granule * block_granule);
        visit({values, static_cast<std::size_t>(length)});
        values += length;
        left -= length;
      }
      if (held + left > max_block) flush();
      std::copy_n(values, left, packed.begin() + held);
      held += left;
    }
  }
  flush();
}

Counts count_slots(ThreadPool& pool, const VoxelView& view, const Box& chunk, int slots,
                   const SlotFinder& find, bool peaked) {
  return (peaked ? count_in_copies<4> : count_in_copies<1>)(pool, view, chunk, slots, find);
}

}  // namespace teravox::cpu
