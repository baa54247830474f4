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

/// Folds the rows that these bricks span into one row of minima and one of maxima, then cuts those.
void summarize_brick_row(const VoxelView& view, Voxel first_brick, ValueRange* ranges) {
  const BrickGrid grid{view.stored};
  const Box rows = grid.with_rim(first_brick);
  const Index width = view.stored.shape().x;
  RawVector<float> minima(static_cast<std::size_t>(width + lanes), infinity);
  RawVector<float> maxima(minima.size(), -infinity);
  float* const least = minima.data();
  float* const most = maxima.data();
  for (Index z = rows.begin.z; z < rows.end.z; ++z) {
    for (Index y = rows.begin.y; y < rows.end.y; ++y) {
      const float* const row = view.at({view.stored.begin.x, y, z});
      for (Index x = 0; x < width; x += lanes) {
        const Floats values = stream(row + x);
        store(keep_min(load(least + x), values), least + x);
        store(keep_max(load(most + x), values), most + x);
      }
    }
  }
  for (Index brick = 0; brick < grid.bricks().end.x; ++brick) {
    const Range span = grid.with_rim({brick, first_brick.y, first_brick.z}).along(x_axis);
    ValueRange range;
    for (Index x = span.begin - view.stored.begin.x; x < span.end - view.stored.begin.x; ++x) {
      range.merge({least[x], most[x]});
    }
    ranges[brick] = range;
  }
}

}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace teravox::cpu {
namespace {

HWY_EXPORT(summarize_brick_row);

void summarize_bricks(ThreadPool& pool, const VoxelView& view, ValueRange* ranges) {
  const Box bricks = BrickGrid{view.stored}.bricks();
  if (bricks.empty()) return;
  pool.for_each(bricks.end.y * bricks.end.z, [&](Index row, int /*worker*/) {
    const Index first = row * bricks.end.x;
    HWY_DYNAMIC_DISPATCH(summarize_brick_row)(view, bricks.voxel_at(first), ranges + first);
  });
}

const KernelRegistration summarize_bricks_form(kernel::summarize_bricks, summarize_bricks);

}  // namespace
}  // namespace teravox::cpu
#endif
