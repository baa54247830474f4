// Ray casting in slice order. A band of rows of rays walks front to back through layers of bricks,
// so that its accumulators stay in cache and the voxels are read as contiguous rows.

#include <algorithm>

#include "common/host/thread_pool.hpp"
#include "kernels/api/rendering.hpp"
#include "kernels/cpu/maxima_along_x.hpp"
#include "kernels/cpu/noise_cell_rows.hpp"
#include "kernels/cpu/sparse_rays.hpp"
#include "kernels/cpu/visible_boxes.hpp"
#include "kernels/image/bundles.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/ray_cast.cpp"
// clang-format off: each of these builds on the ones before it.
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include <hwy/contrib/math/math-inl.h>

#include "kernels/cpu/lanes.inl.hpp"
#include "kernels/cpu/noise_row.inl.hpp"
#include "kernels/cpu/ray_sampling.inl.hpp"
#include "kernels/cpu/ray_shading.inl.hpp"
#include "kernels/cpu/band_rays.inl.hpp"
#include "kernels/cpu/fours.inl.hpp"
#include "kernels/cpu/transposition.inl.hpp"
#include "kernels/cpu/slab_walk.inl.hpp"
#include "kernels/cpu/box_walk.inl.hpp"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {
namespace {

/// Voxel rows where they lie in the cube.
struct StoredRows {
  const VoxelView& view;
  const Lattice& lattice;
  Index row_stride = view.stored.strides()[lattice.rows.axis];
  Index depth_stride = view.stored.strides()[lattice.depth_axis];
  Index origin = -dot(view.stored.begin, view.stored.strides());
  Index to_next_plane = (lattice.ascending ? depth_stride : -depth_stride) *
                        ceil_div(lattice.plane_stride, lattice.planes_per_voxel);

  [[nodiscard]] const float* at(Index column, Index row, Index depth) const {
    return view.voxels + (origin + column + row * row_stride + depth * depth_stride);
  }
  /// Returns what to prefetch while `count` voxels of a row are read. Short rows pass too quickly
  /// for a neighbour to arrive in time.
  [[nodiscard]] const float* upcoming(const float* row, Index count) const {
    return row + (count < 128 ? to_next_plane : 2 * row_stride);
  }
};

/// Takes a band's rays along y or z through the cube, one plane after another.
template <class Rays>
void walk_planes(const RayCast& cast, Rays& rays) {
  const Lattice& lattice = cast.lattice;
  const int axis = lattice.depth_axis;
  const Range layers = BrickGrid{cast.view.stored}.bricks_of(axis, cast.part.along(axis));
  StoredRows source{cast.view, lattice};
  Layer layer;
  Plane plane{};
  for (Index number = 0; number < layers.size(); ++number) {
    if (!rays.find_spans(lattice.from_front(layers, number), layer)) continue;
    const Range samples = lattice.samples_on(layer.planes);
    for (Index index = 0; index < samples.size(); ++index) {
      if (cast.is_cancelled()) return;
      rays.start_plane(lattice.plane_of(lattice.from_front(samples, index)), plane);
      for (Index row = plane.rows.begin; row < plane.rows.end; ++row)
        rays.cast_row(source, layer, plane, row);
    }
  }
}

template <class Shader, bool Clips>
void cast_band_with(const RayCast& cast, const NoiseCellRows& cells,
                    const std::optional<VisibleBoxes>& boxes, Range band, SubFrame& frame) {
  const Range all = frame.columns(band);
  const bool is_along_x = cast.lattice.depth_axis == x_axis;
  if constexpr (Clips || Shader::mode == RenderMode::colour) {
    if (boxes) {
      BandRays<Shader, Clips> rays(cast, cells, band, all);
      BoxWalk(cast, rays).walk(*boxes);
      return rays.copy_into(frame);
    }
  }
  // Along x, the transposed rows of so many columns stay in the cache.
  const Index parts = ceil_div(
      all.size(), is_along_x ? 768 * one_voxel / cast.lattice.columns.spacing : Index{1} << 40);
  for (Index part = 0; part < parts; ++part) {
    BandRays<Shader, Clips> rays(cast, cells, band, all.share(part, parts));
    if (is_along_x) {
      SlabWalk(cast, rays).walk();
    } else {
      walk_planes(cast, rays);
    }
    rays.copy_into(frame);
  }
}

}  // namespace

void cast_band(const RayCast& cast, const NoiseCellRows& cells,
               const std::optional<VisibleBoxes>& boxes, Range band, SubFrame& frame) {
  if (frame.mode() == RenderMode::maximum) {
    (cast.clip ? cast_band_with<MaximumShader, true>
               : cast_band_with<MaximumShader, false>)(cast, cells, boxes, band, frame);
  } else {
    (cast.clip ? cast_band_with<ColourShader, true>
               : cast_band_with<ColourShader, false>)(cast, cells, boxes, band, frame);
  }
}

}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace teravox::cpu {
namespace {

HWY_EXPORT(cast_band);

PartialImage image_of(ThreadPool& pool, const RayCast& cast) {
  const auto frame_of = [&](Range rows) {
    return SubFrame(FrameLayout::covering(cast.shading->mode, cast.lattice, cast.part, rows));
  };
  if (cast.lattice.columns.spacing > one_voxel) {
    SubFrame frame = frame_of(cast.rows);
    pool.for_each_band(frame.rows(), 2, [&](Range band) { cast_sparse_rays(cast, band, frame); });
    return bundle_rays(pool, frame, cast.bundle, cast.is_finished);
  }
  if (suits_maxima_along_x(cast)) {
    SubFrame frame = frame_of(cast.rows);
    cast_maxima_along_x(pool, cast, frame);
    return bundle_rays(pool, frame, cast.bundle, cast.is_finished);
  }
  const NoiseCellRows cells(cast.clip.value_or(SigmaClip{}).map, cast.lattice.columns.axis);
  const Range rows = overlap(cast.rows, cast.lattice.rows_covered(cast.part));
  const std::optional<VisibleBoxes> boxes = visible_boxes_of(pool, cast);
  // Neighbouring bands along x transpose some of the same voxel rows, so those are taller.
  const Index share = ceil_div(rows.size(), Index{4} * pool.size());
  const Index height = cast.lattice.depth_axis == x_axis && !boxes
                           ? clamped<Index>(2 * share, 8, 256)
                           : clamped<Index>(share, 8, 32);
  if (cast.bundle.rays() == 1 || cast.bundle.rows > height || rows.empty()) {
    SubFrame frame = frame_of(cast.rows);
    pool.for_each_band(frame.rows(), height, [&](Range band) {
      HWY_DYNAMIC_DISPATCH(cast_band)(cast, cells, boxes, band, frame);
    });
    return bundle_rays(pool, frame, cast.bundle, cast.is_finished);
  }
  // Each band is bundled while its rays are still in the cache.
  const Range bundles = cells_of(rows, cast.bundle.rows);
  std::vector<PartialImage> bands(
      static_cast<std::size_t>(ceil_div(bundles.size(), height / cast.bundle.rows)));
  pool.for_each(std::ssize(bands), [&](Index index, int /*worker*/) {
    const Range some = bundles.share(index, std::ssize(bands));
    SubFrame frame =
        frame_of(overlap({some.begin * cast.bundle.rows, some.end * cast.bundle.rows}, rows));
    HWY_DYNAMIC_DISPATCH(cast_band)(cast, cells, boxes, frame.rows(), frame);
    bands[index] = bundle_rays(pool, frame, cast.bundle, cast.is_finished);
  });
  return PartialImage::joined(bands);
}

PendingImage cast_rays(ThreadPool& pool, const RayCast& cast) {
  return [image = image_of(pool, cast)]() mutable { return std::move(image); };
}

const KernelRegistration cast_rays_form(kernel::cast_rays, cast_rays);

}  // namespace
}  // namespace teravox::cpu
#endif
