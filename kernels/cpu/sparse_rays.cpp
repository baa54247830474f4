#include "kernels/cpu/sparse_rays.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/sparse_rays.cpp"
// clang-format off: each of these builds on the ones before it.
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include <hwy/contrib/math/math-inl.h>

#include "kernels/cpu/noise_cell_rows.hpp"
#include "kernels/cpu/lanes.inl.hpp"
#include "kernels/cpu/noise_row.inl.hpp"
#include "kernels/cpu/ray_sampling.inl.hpp"
#include "kernels/cpu/ray_shading.inl.hpp"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {
namespace {

/// Samples some rays of one row on one plane, into `line`, and returns the range of the samples.
ValueRange gather_line(const RayCast& cast, Index plane, Index row, Range rays, float* line) {
  const Lattice& lattice = cast.lattice;
  const Neighbours x = neighbours_at(lattice.depth_position(plane), lattice.bounds.along(x_axis));
  const Neighbours z =
      neighbours_at(lattice.rows.position(row, plane), lattice.bounds.along(z_axis));
  const Range heights = lattice.bounds.along(y_axis);
  const VoxelView view = cast.view;
  ValueRange range;
  for (Index ray = rays.begin; ray < rays.end; ++ray) {
    // Every voxel is on a cache line of its own, which no hardware prefetcher foresees.
    const Neighbours ahead =
        neighbours_at(lattice.columns.position(lesser(ray + 6, rays.end - 1), plane), heights);
    for (const Index channel : {z.first, z.second}) {
      __builtin_prefetch(view.at({x.first, ahead.first, channel}));
      __builtin_prefetch(view.at({x.first, ahead.second, channel}));
    }
    const Neighbours y = neighbours_at(lattice.columns.position(ray, plane), heights);
    float sample = trilinear(view, x, y, z);
    if (cast.clip) {
      const MiniMapView& map = cast.clip->map;
      sample = map.significance(sample, map.cells_at(x_axis, x), map.cells_at(y_axis, y),
                                map.cells_at(z_axis, z));
      if (sample < cast.clip->threshold) sample = blank;
    }
    range.include(sample);
    *line++ = sample;
  }
  return range;
}

template <class Shader>
void cast_row(const RayCast& cast, Index row, SubFrame& frame) {
  const Lattice& lattice = cast.lattice;
  const Range covered = frame.row(row).columns;
  const Index pitch = covered.size() + lanes;
  const Shader shader(*cast.shading, pitch);
  std::vector<float> line(static_cast<std::size_t>(pitch));
  std::vector<float> rays;
  for (int channel = 0; channel < channel_count(Shader::mode); ++channel)
    rays.insert(rays.end(), pitch, empty_ray(Shader::mode, channel));

  const Range samples = lattice.samples_on(lattice.rows.planes_within(
      cast.part.along(z_axis), row, lattice.planes_of(cast.part.along(x_axis))));
  for (Index index = 0; index < samples.size(); ++index) {
    const Index plane = lattice.plane_of(lattice.from_front(samples, index));
    const Range some = lattice.columns.rays_within(cast.part.along(y_axis), plane);
    if (some.empty()) continue;
    const Range columns{some.begin - covered.begin, some.end - covered.begin};
    const ValueRange values = gather_line(cast, plane, row, some, &line[columns.begin]);
    shader.shade(EvenSampler(&line[columns.begin / lanes * lanes], 0), columns, values,
                 rays.data());
  }
  for (int channel = 0; channel < channel_count(Shader::mode); ++channel)
    std::copy_n(&rays[channel * pitch], covered.size(), frame.channel(row, channel));
}

void cast_rows(const RayCast& cast, Range band, SubFrame& frame) {
  for (Index row = band.begin; row < band.end; ++row) {
    if (cast.is_cancelled()) return;
    (frame.mode() == RenderMode::maximum ? cast_row<MaximumShader>
                                         : cast_row<ColourShader>)(cast, row, frame);
  }
}

}  // namespace
}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace teravox::cpu {

HWY_EXPORT(cast_rows);

void cast_sparse_rays(const RayCast& cast, Range band, SubFrame& frame) {
  HWY_DYNAMIC_DISPATCH(cast_rows)(cast, band, frame);
}

}  // namespace teravox::cpu
#endif
