// The range of values in each brick and its rim: a warp to a brick, and a lane to each x.

#include "kernels/api/rendering.hpp"
#include "kernels/cuda/streaming.cuh"

namespace teravox::gpu {
namespace {

static_assert(BrickGrid::side + 2 <= warp_size);

__global__ void __launch_bounds__(block_threads, resident_blocks)
    summarize_bricks(VoxelView view, ValueRange* ranges) {
  const BrickGrid grid{view.stored};
  const Index brick = Index{blockIdx.x} * block_warps + threadIdx.x / warp_size;
  if (brick >= grid.bricks().volume()) return;
  const Box box = grid.with_rim(grid.bricks().voxel_at(brick));
  const Index x = box.begin.x + threadIdx.x % warp_size;
  ValueRange range;
  for (Index z = box.begin.z; z < box.end.z && x < box.end.x; ++z) {
    for (Index y = box.begin.y; y < box.end.y; ++y) {
      range.include(__ldg(view.at({x, y, z})));
    }
  }
  for (unsigned distance = warp_size / 2; distance > 0; distance /= 2) {
    range.merge(shuffled_down(range, distance));
  }
  if (x == box.begin.x) ranges[brick] = range;
}

void find_brick_ranges(Workspace& workspace, const VoxelView& view, ValueRange* ranges) {
  const Index bricks = BrickGrid{view.stored}.bricks().volume();
  if (bricks > 0)
    launch(workspace, summarize_bricks, {ceil_div(bricks, block_warps)}, view, ranges);
}

const KernelRegistration summarize_bricks_form(kernel::summarize_bricks, find_brick_ranges);

}  // namespace
}  // namespace teravox::gpu
