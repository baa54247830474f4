// Makes a row of coarse voxels at a time.

#include "common/host/thread_pool.hpp"
#include "kernels/api/rendering.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/coarsen.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/lanes.inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {

/// Folds the rows of voxels into rows of extremes, sums and counts, and then cuts those at
/// `columns`.
void coarsen_row(const VoxelView& view, const Box& rows, std::span<const Range> columns,
                 float* peaks, float* middles) {
  const Voxel shape = rows.shape();
  const Index pitch = shape.x + lanes;
  RawVector<float> folded(static_cast<std::size_t>(4 * pitch));
  float* const most = folded.data();
  float* const sums = most + pitch;
  float* const counts = sums + pitch;
  float* const least = counts + pitch;
  const Voxel strides = view.stored.strides();
  const float* const first = view.at(rows.begin);
  // Scaling by a power of two keeps the sum of the largest floats finite.
  constexpr float scale = 0x1p-24F;
  for (Index x = 0; x < shape.x; x += lanes) {
    Extremes extremes;
    Floats sum = all(0);
    Floats count = all(0);
    for (Index z = 0; z < shape.z; ++z) {
      for (Index y = 0; y < shape.y; ++y) {
        const Floats values = load(first + x + y * strides.y + z * strides.z);
        extremes.add(values);
        sum = hn::MulAdd(hn::IfThenElseZero(not_blank(values), values), all(scale), sum);
        count = hn::Add(count, hn::IfThenElseZero(not_blank(values), all(scale)));
      }
    }
    store(extremes.min, least + x);
    store(extremes.max, most + x);
    store(sum, sums + x);
    store(count, counts + x);
  }
  const float* const middle_row = view.at(rows.begin + Voxel{0, shape.y / 2, shape.z / 2});
  for (const Range span : columns) {
    ValueRange range;
    float sum = 0;
    float count = 0;
    for (Index x = span.begin; x < span.end; ++x) {
      range.merge({least[x], most[x]});
      sum += sums[x];
      count += counts[x];
    }
    const CoveredVoxels covered{range.min, count > 0 ? sum / count : blank, range.max};
    *peaks++ = covered.peak();
    *middles++ = covered.typical(middle_row[(span.begin + span.end) >> 1]);
  }
}

}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace teravox::cpu {
namespace {

HWY_EXPORT(coarsen_row);

void coarsen(ThreadPool& pool, const VoxelView& view, const CoarsePart& part, const Box& places,
             const VoxelTarget& peaks, const VoxelTarget& middles) {
  if (places.empty()) return;
  const Index first_x = part.voxels_of(places).begin.x;
  std::vector<Range> columns;
  for (Index x = places.begin.x; x < places.end.x; ++x) {
    const Range voxels = part.voxels_of(x_axis, x);
    columns.push_back({voxels.begin - first_x, voxels.end - first_x});
  }
  pool.for_each_band({0, places.shape().y * places.shape().z}, 8, [&](Range band) {
    for (Index row = band.begin; row < band.end; ++row) {
      const Voxel first = places.voxel_at(row * places.shape().x);
      const Box rows = part.voxels_of(box_of_voxel(first).with(x_axis, places.along(x_axis)));
      HWY_DYNAMIC_DISPATCH(coarsen_row)(view, rows, columns, peaks.at(first), middles.at(first));
    }
  });
}

const KernelRegistration coarsen_form(kernel::coarsen, coarsen);

}  // namespace
}  // namespace teravox::cpu
#endif
