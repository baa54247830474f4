// The range of values in each brick and its rim: a warp to a brick, and a lane to each x.

#include "kernels/api/rendering.hpp"
#include "kernels/cuda/streaming.cuh"

namespace teravox::gpu {
namespace {

static_assert(BrickGrid::side + 2 <= warp_size);

__global__ void __launch_bounds__(block_threads, few_resident_blocks)
    summarize_bricks(VoxelView view, Box chunk, BrickGrid grid, Box bricks, bool widens,
                     ValueRange* ranges) {
  const Index number = Index{blockIdx.x} * block_warps + threadIdx.x / warp_size;
  if (number >= bricks.volume()) return;
  const Voxel place = bricks.voxel_at(number);
  ValueRange& result = ranges[grid.bricks().offset_of(place)];
  const Box box = overlap(grid.with_rim(place), chunk);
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
  if (x != box.begin.x) return;
  if (widens) range.merge(result);
  result = range;
}

void launch_bricks(Workspace& workspace, const VoxelView& view, const Box& chunk,
                   const BrickGrid& grid, bool widens, ValueRange* ranges) {
  if (chunk.empty()) return;
  const Box bricks = grid.bricks_of(overlap(chunk.grown(1), grid.stored));
  launch(workspace, summarize_bricks, {ceil_div(bricks.volume(), block_warps)}, view, chunk, grid,
         bricks, widens, ranges);
}

void find_brick_ranges(Workspace& workspace, const VoxelView& view, ValueRange* ranges) {
  launch_bricks(workspace, view, view.stored, {view.stored}, false, ranges);
}

void widen_bricks(Workspace& workspace, const VoxelView& view, const Box& chunk,
                  const BrickGrid& grid, ValueRange* ranges) {
  launch_bricks(workspace, view, chunk, grid, true, ranges);
}

const KernelRegistration widen_bricks_form(kernel::widen_bricks, widen_bricks);
const KernelRegistration summarize_bricks_form(kernel::summarize_bricks, find_brick_ranges);

}  // namespace
}  // namespace teravox::gpu
