#include "kernels/cpu/spectrum_tiles.hpp"

#include <algorithm>

namespace teravox::cpu {

void SpectrumTile::fill_from(const VoxelView& view) const {
  const Voxel shape = box.shape();
  const Index stride = view.stored.strides().z;
  const float* source = view.at(box.begin);
  for (Index channel = 0; channel < shape.z; ++channel, source += stride) {
    for (Index x = 0; x < shape.x; x += 16) __builtin_prefetch(source + 2 * stride + x);
    std::fill(std::copy_n(source, shape.x, row(channel)), row(channel + 1), blank);
  }
}

void for_each_spectrum_tile(ThreadPool& pool, const Box& spectra, Index spare_rows,
                            const std::function<void(const SpectrumTile&)>& work) {
  if (spectra.empty()) return;
  // The memory serves long runs best, and the copy should stay in a core's share of the cache.
  constexpr Index tile_voxels = Index{1} << 18;
  constexpr Index line = 16;
  const Voxel shape = spectra.shape();
  const Index lines = ceil_div(shape.x, line);
  const Index across =
      lesser(lines, greater(ceil_div(lines, clamped<Index>(tile_voxels / line / shape.z, 1, 64)),
                            ceil_div(pool.size(), shape.y)));
  const Index pitch = (ceil_div(lines, across) | 1) * line;
  std::vector<RawVector<float>> copies(static_cast<std::size_t>(pool.size()));
  pool.for_each(across * shape.y, [&](Index index, int worker) {
    RawVector<float>& copy = copies[worker];
    if (copy.empty()) copy.assign(static_cast<std::size_t>((shape.z + spare_rows + 1) * pitch), 0);
    const Range own = Range{0, lines}.share(index % across, across);
    const Voxel first = spectra.begin + Voxel{own.begin * line, index / across, 0};
    work({overlap({first, first + Voxel{own.size() * line, 1, shape.z}}, spectra), copy.data(),
          pitch});
  });
}

}  // namespace teravox::cpu
