// The range of values in each brick and its rim, a row of bricks at a time.

#include "common/host/thread_pool.hpp"
#include "kernels/api/rendering.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/bricks.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/lanes.inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {

/// Folds the chunk's rows that some bricks span into one row of minima and one of maxima, and then
/// cuts those. The bricks lie side by side along x.
void widen_brick_row(const VoxelView& view, const Box& chunk, const BrickGrid& grid,
                     const Box& bricks, ValueRange* ranges) {
  const Box rows = overlap(grid.voxels_of(bricks).grown(1), chunk);
  const Index width = rows.shape().x;
  RawVector<float> minima(static_cast<std::size_t>(width + 2 * lanes), infinity);
  RawVector<float> maxima(minima.size(), -infinity);
  float* const least = minima.data();
  float* const most = maxima.data();
  for (Index z = rows.begin.z; z < rows.end.z; ++z) {
    for (Index y = rows.begin.y; y < rows.end.y; y += 2) {
      const float* const row = view.at({rows.begin.x, y, z});
      const float* const next = view.at({rows.begin.x, lesser(y + 1, rows.end.y - 1), z});
      for (Index x = 0; x < width; x += lanes) {
        const Floats first = stream(row + x);
        const Floats second = stream(next + x);
        store(keep_min(keep_min(load(least + x), first), second), least + x);
        store(keep_max(keep_max(load(most + x), first), second), most + x);
      }
    }
  }
  ranges += grid.bricks().offset_of(bricks.begin);
  for (Index brick = bricks.begin.x; brick < bricks.end.x; ++brick) {
    const Range own = grid.voxels_of(x_axis, {brick, brick + 1});
    const Range span =
        overlap(Range{own.begin - 1 - rows.begin.x, own.end + 1 - rows.begin.x}, {0, width});
    Extremes extremes;
    for (Index x = span.begin; x < span.end; x += lanes) {
      const Mask inside = first_lanes(span.end - x);
      extremes.min = keep_min(extremes.min, hn::IfThenElse(inside, load(least + x), all(blank)));
      extremes.max = keep_max(extremes.max, hn::IfThenElse(inside, load(most + x), all(blank)));
    }
    (ranges++)->merge(extremes.range());
  }
}

}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace teravox::cpu {
namespace {

HWY_EXPORT(widen_brick_row);

void widen_bricks(ThreadPool& pool, const VoxelView& view, const Box& chunk, const BrickGrid& grid,
                  ValueRange* ranges) {
  if (chunk.empty()) return;
  const Box bricks = grid.bricks_of(overlap(chunk.grown(1), grid.stored));
  pool.for_each(bricks.shape().y * bricks.shape().z, [&](Index row, int /*worker*/) {
    const Box first = box_of_voxel(bricks.voxel_at(row * bricks.shape().x));
    HWY_DYNAMIC_DISPATCH(widen_brick_row)
    (view, chunk, grid, first.with(x_axis, bricks.along(x_axis)), ranges);
  });
}

void summarize_bricks(ThreadPool& pool, const VoxelView& view, ValueRange* ranges) {
  const BrickGrid grid{view.stored};
  std::fill_n(ranges, grid.bricks().volume(), ValueRange{});
  widen_bricks(pool, view, view.stored, grid, ranges);
}

const KernelRegistration widen_bricks_form(kernel::widen_bricks, widen_bricks);
const KernelRegistration summarize_bricks_form(kernel::summarize_bricks, summarize_bricks);

}  // namespace
}  // namespace teravox::cpu
#endif
