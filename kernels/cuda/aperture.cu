// Sums an aperture with a few blocks to a channel, and a warp to a row.

#include "kernels/api/aperture.hpp"
#include "kernels/cuda/streaming.cuh"

namespace teravox::gpu {
namespace {

__global__ void __launch_bounds__(block_threads, resident_blocks)
    sum_rows(VoxelView view, Box chunk, const Range* spans, VoxelView weights, Index channel_blocks,
             Sum* results) {
  const Index z = chunk.begin.z + blockIdx.x / channel_blocks;
  Sum sum;
  for (Index row = blockIdx.x % channel_blocks * block_warps + threadIdx.x / warp_size;
       row < chunk.shape().y; row += channel_blocks * block_warps) {
    const Range span = spans[row];
    for (Index x = span.begin + threadIdx.x % warp_size; x < span.end; x += warp_size) {
      float value = __ldg(view.at({x, chunk.begin.y + row, z}));
      if (weights.voxels != nullptr) value *= __ldg(weights.at({x, chunk.begin.y + row, 0}));
      if (!is_blank(value)) sum.merge({value, 1});
    }
  }
  store_merged(sum, results);
}

std::vector<Sum> sum_aperture(Workspace& workspace, const VoxelView& view, const Box& chunk,
                              const std::vector<Range>& spans, const VoxelView& weights) {
  const Voxel shape = chunk.shape();
  std::vector<Sum> sums(static_cast<std::size_t>(shape.z));
  if (chunk.empty()) return sums;
  const Index channel_blocks =
      lesser(ceil_div(shape.y, block_warps), ceil_div(16 * workspace.multiprocessors, shape.z));
  const Index blocks = channel_blocks * shape.z;
  launch(workspace, sum_rows, {blocks, merge_bytes<Sum>}, view, chunk,
         workspace.first_input.upload(spans), weights, channel_blocks,
         workspace.output.reserve<Sum>(blocks));
  const std::span<const Sum> partial = workspace.output.download<Sum>(blocks);
  for (Index z = 0; z < shape.z; ++z)
    sums[z] = merged(partial.subspan(z * channel_blocks, channel_blocks));
  return sums;
}

const KernelRegistration sum_aperture_form(kernel::sum_aperture, sum_aperture);

}  // namespace
}  // namespace teravox::gpu
