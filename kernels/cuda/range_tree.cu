// MPRS with a block to a task, and a thread to each entry of a node.
#include "kernels/api/range_tree.hpp"
#include "kernels/cuda/streaming.cuh"

namespace teravox::gpu {
namespace {

static_assert(RangeTree::degree == block_threads);

struct FirstLane {
  int lane;

  __device__ void merge(const FirstLane& other) { lane = lesser(lane, other.lane); }
};

struct BlockLanes {
  RangeTree tree;
  KeyBox box;
  SearchHit* hits;
  Counter* count;

  [[nodiscard]] __device__ static int first_where(bool holds) {
    return merged_in_block(FirstLane{holds ? static_cast<int>(threadIdx.x) : RangeTree::degree})
        .lane;
  }

  [[nodiscard]] __device__ int first_hit(Index entry, Range children) const {
    return first_where(children.contains(threadIdx.x) && tree.meets(entry + threadIdx.x, box));
  }

  [[nodiscard]] __device__ bool report_hits(Index entry) const {
    const bool meets = tree.meets(entry + threadIdx.x, box);
    if (meets)
      hits[atomicAdd(count, Counter{1})] = {blockIdx.x,
                                            static_cast<std::uint32_t>(entry + threadIdx.x)};
    return first_where(meets) < RangeTree::degree;
  }
};

__global__ void __launch_bounds__(block_threads, resident_blocks)
    search(const RangeTree tree, const SearchTask* tasks, SearchHit* hits, Counter* count) {
  BlockLanes lanes{tree, tasks[blockIdx.x].box, hits, count};
  scan_and_restart(tree, tasks[blockIdx.x].leaves, lanes);
}

RawVector<SearchHit> search_tree(Workspace& workspace, const RangeTree& tree,
                                 const std::vector<SearchTask>& tasks, Index most_hits) {
  if (tasks.empty()) return {};
  launch(workspace, search, {std::ssize(tasks), merge_bytes<FirstLane>}, tree,
         workspace.first_input.upload(tasks), workspace.output.reserve<SearchHit>(most_hits),
         workspace.second_input.zeroed<Counter>(1));
  const auto count = static_cast<Index>(workspace.second_input.download<Counter>(1).front());
  const std::span<const SearchHit> hits = workspace.output.download<SearchHit>(count);
  return {hits.begin(), hits.end()};
}

const KernelRegistration search_tree_form(kernel::search_tree, search_tree);

}  // namespace

}  // namespace teravox::gpu
