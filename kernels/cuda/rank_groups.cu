// Quantiles of each group, by radix selection. A long group has a block. A short one has a thread,
// which finds two bits in a pass while the group stays in the card's cache.

#include "kernels/api/groups.hpp"
#include "kernels/cuda/block_selection.cuh"

namespace teravox::gpu {
namespace {

struct RankingOnCard {
  const double* fractions;
  Index count;
  bool of_distances;
};

/// Holds a group that one thread reads alone.
struct ThreadGroup {
  const float* first;
  Index line_stride;
  Index lines_apart;
  int length;
  int lines;

  template <class Visit>
  __device__ __forceinline__ void for_each(Visit visit) const {
    for (int line = 0; line < lines; ++line) {
      for (int at = 0; at < length; ++at) {
        const float value = __ldg(first + line * lines_apart + at * line_stride);
        if (!is_blank(value)) visit(value);
      }
    }
  }
  template <class State>
  [[nodiscard]] __device__ State merged(State state) const {
    return state;
  }
  /// The key at a rank is the greatest that has at most that many keys below it.
  [[nodiscard]] __device__ float select(Measure measure, unsigned rank) const {
    std::uint32_t key = 0;
    for (std::uint32_t unit = 1U << 30U; unit > 0; unit >>= 2U) {
      Vec<unsigned> below;
      for_each([&](float value) {
        const std::uint32_t own = order_key(measure.of(value));
        below.x += own < key + unit ? 1 : 0;
        below.y += own < key + 2 * unit ? 1 : 0;
        below.z += own < key + 3 * unit ? 1 : 0;
      });
      key += (below.x <= rank ? unit : 0) + (below.y <= rank ? unit : 0) +
             (below.z <= rank ? unit : 0);
    }
    return value_of_key(key);
  }
};

template <class Group>
__device__ __forceinline__ void rank_group(const Group& group, const RankingOnCard& ranking,
                                           bool writes, RankedPair* pairs) {
  Split all;
  group.for_each([&](float /*value*/) { ++all.through; });
  const int count = group.merged(all).through;
  Measure measure;
  // The turn before the first finds the median, from which distances are measured.
  for (Index turn = ranking.of_distances ? -1 : 0; turn < ranking.count; ++turn) {
    const double fraction = turn < 0 ? 0.5 : ranking.fractions[turn];
    const RankedPair pair = count > 0 ? select_pair(group, measure, count, fraction) : RankedPair{};
    if (turn < 0) measure = Measure::deviation_from(pair.median());
    if (turn >= 0 && writes) pairs[turn] = pair;
  }
}

__global__ void __launch_bounds__(block_threads, resident_blocks)
    rank_short_groups(const GroupedVoxels voxels, const RankingOnCard ranking, RankedPair* pairs) {
  const Index group = thread_number();
  if (group >= voxels.places.volume()) return;
  rank_group(ThreadGroup{voxels.first_of(group), voxels.line_stride, voxels.lines_apart,
                         static_cast<int>(voxels.line_length), static_cast<int>(voxels.lines)},
             ranking, true, pairs + group * ranking.count);
}

__global__ void __launch_bounds__(block_threads, resident_blocks)
    rank_long_groups(const GroupedVoxels voxels, const RankingOnCard ranking, RankedPair* pairs) {
  const BlockGroup group{voxels.first_of(blockIdx.x),
                         {voxels.line_stride, voxels.lines_apart, 0},
                         static_cast<unsigned>(voxels.line_length),
                         static_cast<unsigned>(voxels.lines),
                         static_cast<unsigned>(voxels.group_size())};
  rank_group(group, ranking, threadIdx.x == 0, pairs + Index{blockIdx.x} * ranking.count);
}

RawVector<RankedPair> rank_groups(Workspace& workspace, const VoxelView& view, const Box& chunk,
                                  Grouping grouping, const Ranking& ranking) {
  if (chunk.empty()) return {};
  const GroupedVoxels voxels(view, chunk, grouping);
  const Index groups = voxels.places.volume();
  const Index count = std::ssize(ranking.fractions);
  const RankingOnCard on_card{
      workspace.first_input.upload(std::vector(ranking.fractions.begin(), ranking.fractions.end())),
      count, ranking.of_distances};
  auto* const pairs = workspace.output.reserve<RankedPair>(groups * count);
  if (voxels.group_size() <= (voxels.keeps_x ? 4096 : 256)) {
    launch(workspace, rank_short_groups, grid_of(groups), voxels, on_card, pairs);
  } else {
    launch(workspace, rank_long_groups, {groups, BlockGroup::shared_bytes}, voxels, on_card, pairs);
  }
  const std::span<const RankedPair> found = workspace.output.download<RankedPair>(groups * count);
  return {found.begin(), found.end()};
}

const KernelRegistration rank_groups_form(kernel::rank_groups, rank_groups);

}  // namespace
}  // namespace teravox::gpu
