// Count, mean, spread and extremes in one pass, with sums in double precision.

#include "kernels/api/statistics.hpp"
#include "kernels/cuda/streaming.cuh"

namespace teravox::gpu {
namespace {

/// Each group of blocks reduces its own copy of the runs, `group_stride` voxels after the last.
__global__ void __launch_bounds__(block_threads, resident_blocks)
    reduce_summary(Spans runs, Index group_stride, Index group_blocks, Summary* results) {
  runs.first += blockIdx.x / group_blocks * group_stride;
  int count = 0;
  double pivot = 0;
  double sum = 0;
  double squares = 0;
  ValueRange range;
  for_each_voxel(runs, blockIdx.x % group_blocks, group_blocks, [&](float value) {
    if (is_blank(value)) return;
    const double wide = value;
    if (count++ == 0) pivot = wide;
    const double difference = wide - pivot;
    sum += difference;
    squares = fma(difference, difference, squares);
    range = {fminf(range.min, value), fmaxf(range.max, value)};
  });
  store_merged(Summary::from_sums(count, pivot, sum, squares, range.min, range.max), results);
}

std::vector<Summary> group_summary(Workspace& workspace, const Spans& runs, Index groups,
                                   Index group_stride) {
  const Index group_blocks =
      greater(ceil_div(streaming_blocks(workspace, runs), groups), segment_count(runs) >> 24);
  const Index blocks = groups * group_blocks;
  launch(workspace, reduce_summary, {blocks, merge_bytes<Summary>}, runs, group_stride,
         group_blocks, workspace.output.reserve<Summary>(blocks));
  const std::span<const Summary> partial = workspace.output.download<Summary>(blocks);
  std::vector<Summary> results(static_cast<std::size_t>(groups));
  for (Index group = 0; group < groups; ++group) {
    results[group] = merged(partial.subspan(group * group_blocks, group_blocks));
  }
  return results;
}

Summary summarize(Workspace& workspace, const VoxelView& view, const Box& chunk) {
  return chunk.empty() ? Summary{} : group_summary(workspace, {view, chunk}, 1, 0).front();
}

std::vector<Summary> summarize_channels(Workspace& workspace, const VoxelView& view,
                                        const Box& chunk) {
  if (chunk.empty()) return std::vector<Summary>(static_cast<std::size_t>(chunk.shape().z));
  const Box first_plane = chunk.with(z_axis, {chunk.begin.z, chunk.begin.z + 1});
  return group_summary(workspace, {view, first_plane}, chunk.shape().z, view.stored.strides().z);
}

const KernelRegistration summary_form(kernel::summarize, summarize);
const KernelRegistration channel_summaries_form(kernel::summarize_channels, summarize_channels);

}  // namespace
}  // namespace teravox::gpu
