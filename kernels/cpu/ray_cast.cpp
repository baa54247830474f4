// Ray casting in slice order. A band of rows of rays walks front to back through layers of bricks,
// so that its accumulators stay in cache and the voxels are read as contiguous rows.

#include <algorithm>

#include "common/host/thread_pool.hpp"
#include "kernels/api/rendering.hpp"
#include "kernels/cpu/noise_cell_rows.hpp"
#include "kernels/cpu/sparse_rays.hpp"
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
#include "kernels/cpu/transposition.inl.hpp"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {
namespace {

/// Whole cache lines, and an odd number of them, so that rows do not fight over cache sets.
Index pitch_for(Index values) { return (ceil_div(values, 16) | 1) * 16; }

/// Voxel rows where they lie in the cube.
struct StoredRows {
  const VoxelView& view;
  const Lattice& lattice;
  Index row_stride = view.stored.strides()[lattice.rows.axis];
  Index depth_stride = view.stored.strides()[lattice.depth_axis];
  Index origin = -dot(view.stored.begin, view.stored.strides());

  [[nodiscard]] const float* at(Index column, Index row, Index depth) const {
    return view.voxels + (origin + column + row * row_stride + depth * depth_stride);
  }
  [[nodiscard]] const float* after(const float* row) const { return row + 2 * row_stride; }
};

template <class Shader, bool Clips>
class BandCaster {
 public:
  BandCaster(const RayCast& cast, const NoiseCellRows& cells, Range band, Range columns)
      : cast_(cast),
        lattice_(cast.lattice),
        grid_{cast.view.stored},
        band_(band),
        columns_(columns),
        column_voxels_(cast.part.along(lattice_.columns.axis)),
        row_voxels_(cast.part.along(lattice_.rows.axis)),
        column_bounds_(lattice_.bounds.along(lattice_.columns.axis)),
        row_bounds_(lattice_.bounds.along(lattice_.rows.axis)),
        depth_bounds_(lattice_.bounds.along(lattice_.depth_axis)),
        pitch_(pitch_for(columns.size() + lanes)),
        shader_(*cast.shading, pitch_),
        rays_(static_cast<std::size_t>(band.size() * channels * pitch_)),
        line_(static_cast<std::size_t>(column_voxels_.size() + 6 * line_margin), blank) {
    for (Index row = 0; row < band.size() * channels; ++row) {
      std::fill_n(rays_.data() + row * pitch_, pitch_,
                  empty_ray(Shader::mode, static_cast<int>(row % channels)));
    }
    if (cast.clip) {
      clip_ = *cast.clip;
      noise_ = std::make_unique<NoiseRow>(clip_, cells);
    }
  }

  void cast_into(SubFrame& frame) {
    const int axis = lattice_.depth_axis;
    const Range layers = grid_.bricks_of(axis, cast_.part.along(axis));
    StoredRows stored{cast_.view, lattice_};
    TransposedRows transposed(cast_.view, axis == x_axis ? grid_.stored.along(y_axis) : Range{});
    const Index thickness = axis == x_axis ? TransposedRows::most_layers : 1;
    for (Index first = 0; first < layers.size() && !is_cancelled(); first += thickness) {
      Index count = 0;
      for (Index index = first; index < lesser(first + thickness, layers.size()); ++index)
        count += find_spans(lattice_.from_front(layers, index), slab_.at(count)) ? 1 : 0;
      if (count == 0) continue;
      if (axis == x_axis) {
        cast_row_by_row(transposed, std::span(slab_).first(count));
      } else {
        cast_plane_by_plane(stored, slab_.front());
      }
    }
    for (Index row = band_.begin; row < band_.end; ++row) {
      const Range all = frame.row(row).columns;
      const Range covered = overlap(all, columns_);
      for (int channel = 0; channel < channels && !covered.empty(); ++channel) {
        std::copy_n(rays_of(row) + channel * pitch_ + (covered.begin - columns_.begin),
                    covered.size(), frame.channel(row, channel) + (covered.begin - all.begin));
      }
    }
  }

 private:
  static constexpr int channels = channel_count(Shader::mode);
  static constexpr Index line_margin = 32;
  static constexpr bool finds_range = Clips || Shader::mode == RenderMode::colour;

  /// A plane, with what all its rows share.
  struct Plane {
    Index index;
    Neighbours depth;
    Range rows;        ///< Those of the band that are still to do.
    Neighbours cells;  ///< Of the mini-map, in depth.
  };

  /// What the band has to do in one layer of bricks.
  struct Layer {
    Range plane_indexes;
    Range brick_rows;
    /// For each row of bricks, these stretches of voxels are neither transparent nor hidden.
    std::vector<std::vector<Range>> spans;
    // The rest is only for rays along x.
    std::vector<Plane> planes;
    Range depths;
    Range voxel_rows;
  };

  [[nodiscard]] bool is_cancelled() const {
    return cast_.cancelled != nullptr && cast_.cancelled->load(std::memory_order_relaxed);
  }

  float* rays_of(Index row) { return rays_.data() + (row - band_.begin) * channels * pitch_; }

  [[nodiscard]] Plane plane_at(Index index) const {
    const Neighbours depth = neighbours_at(lattice_.depth_position(index), depth_bounds_);
    return {index, depth, overlap(lattice_.rows.rays_within(row_voxels_, index), band_),
            Clips ? clip_.map.cells_at(lattice_.depth_axis, depth) : Neighbours{}};
  }

  /// The voxels that own the samples of some rays on some planes.
  static Range owners(const LatticeAxis& axis, Range rays, Range planes) {
    const Index shift = (planes.size() - 1) * axis.slope;
    return {owner_of(axis.position(rays.begin, planes.begin) + lesser<Index>(shift, 0)),
            owner_of(axis.position(rays.end - 1, planes.begin) + greater<Index>(shift, 0)) + 1};
  }

  /// Whether values in this range could change any of these rays.
  bool affects(ValueRange values, Range columns, Range rows) {
    columns = overlap(columns, columns_);
    for (Index row = rows.begin; row < rows.end; ++row) {
      for (Index column = columns.begin; column < columns.end; column += lanes) {
        if (any(shader_.affected(rays_of(row) + (column - columns_.begin), values))) return true;
      }
    }
    return false;
  }

  /// Describes a layer, and returns whether it has any spans.
  bool find_spans(Index number, Layer& layer) {
    const int axis = lattice_.depth_axis;
    const Range planes = lattice_.planes_of(
        overlap(grid_.voxels_of(axis, {number, number + 1}), cast_.part.along(axis)));
    if (lattice_.samples_on(planes).empty()) return false;
    layer.plane_indexes = planes;
    const LatticeAxis& across = lattice_.columns;
    const LatticeAxis& down = lattice_.rows;
    const Range brick_columns =
        grid_.bricks_of(across.axis, overlap(owners(across, columns_, planes), column_voxels_));
    layer.brick_rows =
        grid_.bricks_of(down.axis, overlap(owners(down, band_, planes), row_voxels_));
    layer.spans.resize(static_cast<std::size_t>(layer.brick_rows.size()));
    bool found = false;
    Voxel brick;
    brick[axis] = number;
    for (Index brick_row = layer.brick_rows.begin; brick_row < layer.brick_rows.end; ++brick_row) {
      std::vector<Range>& spans = layer.spans[brick_row - layer.brick_rows.begin];
      spans.clear();
      brick[down.axis] = brick_row;
      const Range rows = overlap(
          down.rays_within(grid_.voxels_of(down.axis, {brick_row, brick_row + 1}), planes), band_);
      for (Index column = brick_columns.begin; column < brick_columns.end; ++column) {
        brick[across.axis] = column;
        ValueRange values = cast_.bricks[grid_.bricks().offset_of(brick)];
        if constexpr (Clips) values = clip_.kept(values);
        const Range voxels =
            overlap(grid_.voxels_of(across.axis, {column, column + 1}), column_voxels_);
        if (!shader_.shows(values) || !affects(values, across.rays_within(voxels, planes), rows))
          continue;
        // Starting a span costs more than sampling through one idle brick.
        if (spans.empty() || voxels.begin - spans.back().end > BrickGrid::side)
          spans.push_back(voxels);
        spans.back().end = voxels.end;
        found = true;
      }
    }
    return found;
  }

  void cast_plane_by_plane(StoredRows& source, const Layer& layer) {
    const Range samples = lattice_.samples_on(layer.plane_indexes);
    for (Index index = 0; index < samples.size() && !is_cancelled(); ++index) {
      const Plane plane = plane_at(lattice_.plane_of(lattice_.from_front(samples, index)));
      for (Index row = plane.rows.begin; row < plane.rows.end; ++row)
        cast_row(source, layer, plane, row);
    }
  }

  void list_planes(Layer& layer) const {
    layer.planes.clear();
    const Range samples = lattice_.samples_on(layer.plane_indexes);
    for (Index index = 0; index < samples.size(); ++index)
      layer.planes.push_back(plane_at(lattice_.plane_of(lattice_.from_front(samples, index))));
    const Neighbours front = layer.planes.front().depth;
    const Neighbours back = layer.planes.back().depth;
    layer.depths = {lesser(front.first, back.first), greater(front.second, back.second) + 1};
    const Range owning = overlap(owners(lattice_.rows, band_, layer.plane_indexes), row_voxels_);
    layer.voxel_rows = overlap({owning.begin - 1, owning.end + 1}, row_bounds_);
  }

  /// Rays along x: each voxel row of a slab is transposed once and serves all its planes. Taking
  /// the rows in the direction in which the rays drift keeps every ray's samples front to back.
  void cast_row_by_row(TransposedRows& source, std::span<Layer> slab) {
    Range depths;
    Range voxel_rows;
    Index plane_count = 0;
    for (Layer& layer : slab) {
      list_planes(layer);
      depths = hull(depths, layer.depths);
      voxel_rows = hull(voxel_rows, layer.voxel_rows);
      plane_count += std::ssize(layer.planes);
    }
    source.first_depth = depths.begin;
    const bool upward = (lattice_.rows.slope >= 0) == lattice_.ascending;
    const auto row_at = [&](Index step) {
      return upward ? voxel_rows.begin + step : voxel_rows.end - 1 - step;
    };
    list_patches(slab, row_at(0), source.plan(row_at(0)));
    for (Index step = 0; step < voxel_rows.size() && !is_cancelled(); ++step) {
      const Index voxel_row = row_at(step);
      if (lattice_.rows.spacing <= one_voxel || is_needed(slab, voxel_row, upward))
        source.transpose_planned();
      list_patches(slab, row_at(step + 1), source.plan(row_at(step + 1)));
      for (Layer& layer : slab) {
        for (Plane& plane : layer.planes) {
          if (lattice_.rows.spacing <= one_voxel) source.prefetch(plane_count);
          cast_rows_up_to(source, layer, plane, voxel_row, upward);
        }
      }
    }
  }

  /// Casts those rows of rays on a plane whose voxel rows have both been transposed.
  void cast_rows_up_to(TransposedRows& source, const Layer& layer, Plane& plane, Index voxel_row,
                       bool upward) {
    while (!plane.rows.empty()) {
      const Index row = upward ? plane.rows.begin : plane.rows.end - 1;
      const Neighbours needed =
          neighbours_at(lattice_.rows.position(row, plane.index), row_bounds_);
      if (upward ? needed.second > voxel_row : needed.first < voxel_row) return;
      cast_row(source, layer, plane, row);
      plane.rows = upward ? Range{row + 1, plane.rows.end} : Range{plane.rows.begin, row};
    }
  }

  /// Whether the next row of rays on any plane reads this row of voxels. A preview skips many.
  [[nodiscard]] bool is_needed(std::span<const Layer> slab, Index voxel_row, bool upward) const {
    const auto reads_it = [&](const Plane& plane) {
      if (plane.rows.empty()) return false;
      const Neighbours rows = neighbours_at(
          lattice_.rows.position(upward ? plane.rows.begin : plane.rows.end - 1, plane.index),
          row_bounds_);
      return rows.first == voxel_row || rows.second == voxel_row;
    };
    return std::ranges::any_of(
        slab, [&](const Layer& layer) { return std::ranges::any_of(layer.planes, reads_it); });
  }

  /// Lists what the spans need of one voxel row. A patch is a brick wide and starts a voxel before
  /// a brick does, so a span and its rim take one patch more than the span has bricks.
  void list_patches(std::span<const Layer> slab, Index voxel_row,
                    std::vector<TransposedRows::Patch>& patches) {
    depths_at_.assign(static_cast<std::size_t>(grid_.bricks().end.y + 1), Range{});
    const Range served =
        grid_.bricks_of(z_axis, overlap({voxel_row - 1, voxel_row + 2}, row_voxels_));
    for (const Layer& layer : slab) {
      const Range brick_rows =
          layer.voxel_rows.contains(voxel_row) ? overlap(served, layer.brick_rows) : Range{};
      for (Index brick_row = brick_rows.begin; brick_row < brick_rows.end; ++brick_row) {
        for (const Range span : layer.spans[brick_row - layer.brick_rows.begin]) {
          const Range bricks = grid_.bricks_of(y_axis, span);
          for (Index place = bricks.begin; place <= bricks.end; ++place)
            depths_at_[place] = hull(depths_at_[place], layer.depths);
        }
      }
    }
    for (Index place = 0; place < std::ssize(depths_at_); ++place) {
      const Range brick = grid_.voxels_of(y_axis, {place, place + 1});
      const Range columns = overlap({brick.begin - 1, brick.end - 1}, grid_.stored.along(y_axis));
      if (!depths_at_[place].empty() && !columns.empty())
        patches.push_back({depths_at_[place], columns});
    }
  }

  template <class Rows>
  void cast_row(Rows& source, const Layer& layer, const Plane& plane, Index row) {
    const LatticeAxis& across = lattice_.columns;
    const Index position = lattice_.rows.position(row, plane.index);
    const Neighbours rows = neighbours_at(position, row_bounds_);
    const Index brick_row = grid_.brick_of(lattice_.rows.axis, owner_of(position));
    for (const Range span : layer.spans[brick_row - layer.brick_rows.begin]) {
      const Range rays = overlap(across.rays_within(span, plane.index), columns_);
      if (rays.empty()) continue;
      const Index first =
          greater(tap_at(across.position(rays.begin, plane.index)).voxel, column_bounds_.begin);
      const Index last = lesser(tap_at(across.position(rays.end - 1, plane.index)).voxel + 1,
                                column_bounds_.end - 1);
      const auto around = [&](Index depth) {
        return VoxelRows{source.at(first, rows.first, depth), source.at(first, rows.second, depth),
                         rows.weight};
      };
      const VoxelRows near = around(plane.depth.first);
      float* const line = line_.data() + line_margin;
      ValueRange values =
          mix_line<finds_range>(near, around(plane.depth.second), plane.depth.weight,
                                source.after(near.second), last - first + 1, line);
      if constexpr (Clips) {
        noise_->move_to(lattice_.rows.axis, clip_.map.cells_at(lattice_.rows.axis, rows),
                        lattice_.depth_axis, plane.cells, {first, last + 1});
        values = clip_.kept(noise_->bounds(values));
        if (values.empty()) continue;
      }
      if (first == column_bounds_.begin) line[-1] = line[0];
      if (last == column_bounds_.end - 1) line[last - first + 1] = line[last - first];

      const Range columns{rays.begin - columns_.begin, rays.end - columns_.begin};
      const Index start =
          across.position(rays.begin - columns.begin % lanes, plane.index) - first * one_voxel;
      const auto shade = [&](auto sampler_of) HWY_ATTR {
        if constexpr (Clips) {
          shader_.shade(ClippingSampler(sampler_of(line), sampler_of(noise_->coordinates(first)),
                                        noise_->scale(),
                                        Shader::mode == RenderMode::maximum
                                            ? rays_of(row) + columns.begin / lanes * lanes
                                            : nullptr),
                        columns, values, rays_of(row));
        } else {
          shader_.shade(sampler_of(line), columns, values, rays_of(row));
        }
      };
      if (across.spacing == one_voxel) {
        shade([&](const float* of) HWY_ATTR { return EvenSampler(of, start); });
      } else {
        shade([&](const float* of) HWY_ATTR { return DenseSampler(of, start, across.spacing); });
      }
    }
  }

  const RayCast& cast_;
  const Lattice lattice_;
  const BrickGrid grid_;
  const Range band_;
  const Range columns_;
  const Range column_voxels_;
  const Range row_voxels_;
  const Range column_bounds_;
  const Range row_bounds_;
  const Range depth_bounds_;
  const Index pitch_;
  const Shader shader_;
  RawVector<float> rays_;
  RawVector<float> line_;
  std::array<Layer, TransposedRows::most_layers> slab_;
  std::vector<Range> depths_at_;
  SigmaClip clip_;
  std::unique_ptr<NoiseRow> noise_;
};

}  // namespace

template <bool Clips>
void cast_band_of(const RayCast& cast, const NoiseCellRows& cells, Range band, SubFrame& frame) {
  const Range all = frame.columns(band);
  // Along x, the transposed rows of so many columns stay in the cache.
  const Index parts = ceil_div(all.size(), cast.lattice.depth_axis != x_axis
                                               ? Index{1} << 40
                                               : 768 * one_voxel / cast.lattice.columns.spacing);
  for (Index part = 0; part < parts; ++part) {
    const Range columns = all.share(part, parts);
    if (frame.mode() == RenderMode::maximum) {
      BandCaster<MaximumShader, Clips>(cast, cells, band, columns).cast_into(frame);
    } else {
      BandCaster<ColourShader, Clips>(cast, cells, band, columns).cast_into(frame);
    }
  }
}

void cast_band(const RayCast& cast, const NoiseCellRows& cells, Range band, SubFrame& frame) {
  (cast.clip ? cast_band_of<true> : cast_band_of<false>)(cast, cells, band, frame);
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
  const NoiseCellRows cells(cast.clip.value_or(SigmaClip{}).map, cast.lattice.columns.axis);
  const Range rows = overlap(cast.rows, cast.lattice.rows_covered(cast.part));
  // Neighbouring bands along x transpose up to 18 of the same voxel rows, so those are taller.
  const Index tallest = cast.lattice.depth_axis == x_axis ? 128 : 32;
  const Index height = std::clamp<Index>(ceil_div(rows.size(), Index{4} * pool.size()), 8, tallest);
  if (cast.bundle.rays() == 1 || cast.bundle.rows > height || rows.empty()) {
    SubFrame frame = frame_of(cast.rows);
    pool.for_each_band(frame.rows(), height, [&](Range band) {
      HWY_DYNAMIC_DISPATCH(cast_band)(cast, cells, band, frame);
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
    HWY_DYNAMIC_DISPATCH(cast_band)(cast, cells, frame.rows(), frame);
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
