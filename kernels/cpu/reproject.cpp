// Reprojects a tile of new pixels in a few channels at a time, so that its samples stay in cache.

#include "common/base/raw_vector.hpp"
#include "common/host/thread_pool.hpp"
#include "kernels/api/processing.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/reproject.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/lanes.inl.hpp"

#include "kernels/cpu/doubles.inl.hpp"

#include "kernels/cpu/lanewise.inl.hpp"

#include "kernels/cpu/row_writing.inl.hpp"

#include "kernels/lanewise/sky_sampling.inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {
namespace {

void reproject_tile(const VoxelView& view, const Box& support, const VoxelView& samples,
                    const Box& tile, const VoxelTarget& target) {
  const Index length = tile.shape().x;
  const Index stride = samples.stored.strides().z;
  RawVector<float> line(static_cast<std::size_t>(padded_to_lines(length) + 16), 0.0F);
  // The lanes past a row's end must not read samples that nobody wrote.
  Registers<float, sky_sample_planes * lanes> last;
  for (Index z = tile.begin.z; z < tile.end.z; ++z) {
    const OldPlane plane = OldPlane::of(view, support, z);
    for (Index y = tile.begin.y; y < tile.end.y; ++y) {
      const float* const row = samples.at({tile.begin.x, y, 0});
      for (Index x = 0; x < length; x += lanes) {
        const bool is_whole = x + lanes <= length;
        for (int index = 0; !is_whole && index < sky_sample_planes * lanes; ++index)
          last[index] = row[index / lanes * stride + lesser(x + index % lanes, length - 1)];
        store(reprojected(plane, is_whole ? row + x : last.values, is_whole ? stride : lanes),
              &line[x]);
      }
      write_row(StoredRow{line.data()}, length, target.at({tile.begin.x, y, z}));
    }
  }
  hwy::FlushStream();
}

}  // namespace
}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace teravox::cpu {
namespace {

HWY_EXPORT(reproject_tile);

void reproject(ThreadPool& pool, const VoxelView& view, const Box& support,
               const VoxelView& samples, const Box& chunk, const VoxelTarget& target) {
  const std::vector<Box> tiles = cut_into_tiles(chunk, {128, 64, 8});
  pool.for_each(std::ssize(tiles), [&](Index index, int /*worker*/) {
    HWY_DYNAMIC_DISPATCH(reproject_tile)(view, support, samples, tiles[index], target);
  });
}

const KernelRegistration reproject_form(kernel::reproject, reproject);

}  // namespace
}  // namespace teravox::cpu
#endif
