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

/// The last two rows of a layer that were transposed.
struct TransposedRows {
  static constexpr Index max_depth = 2 * BrickGrid::side;

  Range columns;
  Index first_depth = 0;
  Index pitch = pitch_for(columns.size() + 2 * lanes);
  RawVector<float> values =
      RawVector<float>(static_cast<std::size_t>(2 * max_depth * pitch), blank);

  [[nodiscard]] float* at(Index column, Index row, Index depth) {
    return values.data() + ((row & 1) * max_depth + depth - first_depth) * pitch + column -
           columns.begin;
  }
  [[nodiscard]] static const float* after(const float* row) { return row; }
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
    TransposedRows transposed{axis == x_axis ? grid_.stored.along(y_axis) : Range{}};
    for (Index index = 0; index < layers.size() && !is_cancelled(); ++index) {
      const Index layer = lattice_.from_front(layers, index);
      const Range depths =
          overlap(grid_.voxels_of(axis, {layer, layer + 1}), cast_.part.along(axis));
      if (lattice_.samples_on(lattice_.planes_of(depths)).empty() ||
          !find_spans(layer, lattice_.planes_of(depths)))
        continue;
      if (axis == x_axis) {
        cast_row_by_row(transposed, lattice_.planes_of(depths));
      } else {
        cast_plane_by_plane(stored, lattice_.planes_of(depths));
      }
    }
    for (Index row = band_.begin; row < band_.end; ++row) {
      const Range covered = frame.row(row).columns;
      for (int channel = 0; channel < channels && !covered.empty(); ++channel) {
        std::copy_n(rays_of(row) + channel * pitch_ + (covered.begin - columns_.begin),
                    covered.size(), frame.channel(row, channel));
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

  /// Lists, for each row of bricks that the band crosses in a layer, the stretches of voxels that
  /// are neither transparent nor hidden. Returns whether there are any.
  bool find_spans(Index layer, Range planes) {
    const LatticeAxis& across = lattice_.columns;
    const LatticeAxis& down = lattice_.rows;
    const Range brick_columns =
        grid_.bricks_of(across.axis, overlap(owners(across, columns_, planes), column_voxels_));
    brick_rows_ = grid_.bricks_of(down.axis, overlap(owners(down, band_, planes), row_voxels_));
    spans_.resize(static_cast<std::size_t>(brick_rows_.size()));
    bool found = false;
    Voxel brick;
    brick[lattice_.depth_axis] = layer;
    for (Index brick_row = brick_rows_.begin; brick_row < brick_rows_.end; ++brick_row) {
      std::vector<Range>& spans = spans_[brick_row - brick_rows_.begin];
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

  void cast_plane_by_plane(StoredRows& source, Range planes) {
    const Range samples = lattice_.samples_on(planes);
    for (Index index = 0; index < samples.size() && !is_cancelled(); ++index) {
      const Plane plane = plane_at(lattice_.plane_of(lattice_.from_front(samples, index)));
      for (Index row = plane.rows.begin; row < plane.rows.end; ++row) cast_row(source, plane, row);
    }
  }

  /// Rays along x: each voxel row of the layer is transposed once and serves all its planes. Taking
  /// the rows in the direction in which the rays drift keeps every ray's samples front to back.
  void cast_row_by_row(TransposedRows& source, Range plane_indexes) {
    planes_.clear();
    const Range samples = lattice_.samples_on(plane_indexes);
    for (Index index = 0; index < samples.size(); ++index) {
      planes_.push_back(plane_at(lattice_.plane_of(lattice_.from_front(samples, index))));
    }
    const Range depths{lesser(planes_.front().depth.first, planes_.back().depth.first),
                       greater(planes_.front().depth.second, planes_.back().depth.second) + 1};
    source.first_depth = depths.begin;
    const Range owning = overlap(owners(lattice_.rows, band_, plane_indexes), row_voxels_);
    const Range voxel_rows = overlap({owning.begin - 1, owning.end + 1}, row_bounds_);
    const bool upward = (lattice_.rows.slope >= 0) == lattice_.ascending;

    for (Index step = 0; step < voxel_rows.size() && !is_cancelled(); ++step) {
      const Index voxel_row = upward ? voxel_rows.begin + step : voxel_rows.end - 1 - step;
      if (lattice_.rows.spacing > one_voxel && !is_needed(voxel_row, upward)) continue;
      transpose_spans(source, voxel_row, depths);
      for (Plane& plane : planes_) {
        while (!plane.rows.empty()) {
          const Index row = upward ? plane.rows.begin : plane.rows.end - 1;
          const Neighbours needed =
              neighbours_at(lattice_.rows.position(row, plane.index), row_bounds_);
          if (upward ? needed.second > voxel_row : needed.first < voxel_row) break;
          cast_row(source, plane, row);
          plane.rows = upward ? Range{row + 1, plane.rows.end} : Range{plane.rows.begin, row};
        }
      }
    }
  }

  /// Whether the next row of rays on any plane reads this row of voxels. A preview skips many.
  [[nodiscard]] bool is_needed(Index voxel_row, bool upward) const {
    return std::ranges::any_of(planes_, [&](const Plane& plane) {
      if (plane.rows.empty()) return false;
      const Neighbours rows = neighbours_at(
          lattice_.rows.position(upward ? plane.rows.begin : plane.rows.end - 1, plane.index),
          row_bounds_);
      return rows.first == voxel_row || rows.second == voxel_row;
    });
  }

  void transpose_spans(TransposedRows& target, Index voxel_row, Range depths) {
    const Range served = overlap({voxel_row - 1, voxel_row + 2}, row_voxels_);
    const Range brick_rows = overlap(grid_.bricks_of(z_axis, served), brick_rows_);
    for (Index index = brick_rows.begin - brick_rows_.begin;
         index < brick_rows.end - brick_rows_.begin; ++index) {
      const bool repeats =
          index + brick_rows_.begin > brick_rows.begin && spans_[index] == spans_[index - 1];
      if (repeats) continue;
      for (const Range span : spans_[index]) {
        // Whole vectors of real rows, so that the tail of one span never spoils another span.
        const Range wanted = overlap({span.begin - 1, span.end + 1}, target.columns);
        const Index length =
            lesser(ceil_div(wanted.size(), lanes) * lanes, target.columns.end - wanted.begin);
        transpose_rows(cast_.view.at({depths.begin, wanted.begin, voxel_row}),
                       grid_.stored.strides().y, depths.size(), length,
                       target.at(wanted.begin, voxel_row, depths.begin), target.pitch);
      }
    }
  }

  template <class Rows>
  void cast_row(Rows& source, const Plane& plane, Index row) {
    const LatticeAxis& across = lattice_.columns;
    const Index position = lattice_.rows.position(row, plane.index);
    const Neighbours rows = neighbours_at(position, row_bounds_);
    const Index brick_row = grid_.brick_of(lattice_.rows.axis, owner_of(position));
    for (const Range span : spans_[brick_row - brick_rows_.begin]) {
      const Range rays = across.rays_within(span, plane.index);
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
  Range brick_rows_;
  std::vector<std::vector<Range>> spans_;
  std::vector<Plane> planes_;
  SigmaClip clip_;
  std::unique_ptr<NoiseRow> noise_;
};

}  // namespace

template <bool Clips>
void cast_band_of(const RayCast& cast, const NoiseCellRows& cells, Range band, SubFrame& frame) {
  const Range columns = frame.columns(band);
  if (columns.empty()) return;
  if (frame.mode() == RenderMode::maximum) {
    BandCaster<MaximumShader, Clips>(cast, cells, band, columns).cast_into(frame);
  } else {
    BandCaster<ColourShader, Clips>(cast, cells, band, columns).cast_into(frame);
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

SubFrame rays_of(ThreadPool& pool, const RayCast& cast) {
  SubFrame frame(FrameLayout::covering(cast.shading->mode, cast.lattice, cast.part, cast.rows));
  if (cast.lattice.columns.spacing > one_voxel) {
    pool.for_each_band(frame.rows(), 2, [&](Range band) { cast_sparse_rays(cast, band, frame); });
    return frame;
  }
  const NoiseCellRows cells(cast.clip.value_or(SigmaClip{}).map, cast.lattice.columns.axis);
  // Neighbouring bands along x transpose up to 18 of the same voxel rows, so those are taller.
  const Index tallest = cast.lattice.depth_axis == x_axis ? 128 : 32;
  const Index even_share = ceil_div(frame.rows().size(), Index{4} * pool.size());
  pool.for_each_band(frame.rows(), std::clamp<Index>(even_share, 8, tallest), [&](Range band) {
    HWY_DYNAMIC_DISPATCH(cast_band)(cast, cells, band, frame);
  });
  return frame;
}

PendingImage cast_rays(ThreadPool& pool, const RayCast& cast) {
  return [image = bundle_rays(pool, rays_of(pool, cast), cast.bundle, cast.is_finished)]() mutable {
    return std::move(image);
  };
}

const KernelRegistration cast_rays_form(kernel::cast_rays, cast_rays);

}  // namespace
}  // namespace teravox::cpu
#endif
