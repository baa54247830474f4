#include "kernels/cpu/maxima_along_x.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/maxima_along_x.cpp"
// clang-format off: each of these builds on the ones before it.
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/api/interpolation.hpp"
#include "kernels/cpu/lanes.inl.hpp"
#include "kernels/cpu/fours.inl.hpp"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {
namespace {

/// The four voxels from (y, z) to (y + 1, z + 1) surround one sample on each plane. All the samples
/// of a plane have the same weights, and their rays lie just as those voxels do.
class MaximaAlongX {
 public:
  MaximaAlongX(const RayCast& cast, Range band, Range columns)
      : cast_(cast),
        lattice_(cast.lattice),
        part_(cast.part),
        grid_{cast.view.stored},
        band_(band),
        columns_(columns),
        pitch_((ceil_div(columns.size() + 2 * margin, 16) | 1) * 16),
        rays_(static_cast<std::size_t>(band.size() * pitch_), -infinity) {
    const Range planes = lattice_.planes_of(part_.along(x_axis));
    for (Index plane = planes.begin; plane < planes.end; ++plane) {
      const Tap column = tap_at(lattice_.columns.position(columns.begin, plane));
      const Tap row = tap_at(lattice_.rows.position(band.begin, plane));
      y_weights_.push_back(column.weight);
      z_weights_.push_back(row.weight);
      offsets_.push_back(margin - column.voxel - row.voxel * pitch_);
    }
  }

  void cast() {
    // Two voxel rows of a tile stay in the cache.
    constexpr Index tile_width = 2048;
    constexpr Index tile_height = 32;
    const Index tiles = ceil_div(part_.shape().x, tile_width);
    const Range heights =
        overlap(lattice_.columns.owners(columns_, lattice_.planes_of(part_.along(x_axis))),
                part_.along(y_axis));
    if (heights.empty()) return;
    const Index first_y =
        grid_
            .voxels_of(y_axis, grid_.bricks_of(y_axis, {greater(heights.begin - 1, part_.begin.y),
                                                        heights.end}))
            .begin;
    for (Index tile = 0; tile < tiles; ++tile) {
      for (Index y = first_y; y < heights.end && !cast_.is_cancelled(); y += tile_height) {
        for (Index z = part_.begin.z - 1; z < part_.end.z; ++z) {
          const Range depths = depths_where(lattice_.rows, band_, {z, z + 1},
                                            part_.along(x_axis).share(tile, tiles));
          if (!depths.empty()) cast_tile_row(depths, {y, y + tile_height}, z);
        }
      }
    }
  }

  void copy_into(SubFrame& frame) const {
    for (Index row = band_.begin; row < band_.end; ++row) {
      const Range all = frame.row(row).columns;
      const Range covered = overlap(all, columns_);
      if (covered.empty()) continue;
      std::copy_n(&rays_[(row - band_.begin) * pitch_ + margin + covered.begin - columns_.begin],
                  covered.size(), frame.channel(row, 0) + (covered.begin - all.begin));
    }
  }

 private:
  /// A vector may reach this far past the rays that are wanted.
  static constexpr Index margin = lanes;

  /// Holds the two voxel rows that are mixed, and each plane's weight of the second.
  struct RowPair {
    Index z;
    Index first;
    Index second;
    const float* weights;
  };

  /// Returns the x among `depths` where any of these rays has its tap at one of these voxels.
  [[nodiscard]] Range depths_where(const LatticeAxis& axis, Range rays, Range taps,
                                   Range depths) const {
    const Range for_first_ray{taps.begin - (rays.size() - 1), taps.end};
    const Index start = axis.position(rays.begin, -lattice_.bounds.begin.x) - one_voxel / 2;
    if (axis.slope == 0) return for_first_ray.contains(owner_of(start)) ? depths : Range{};
    return overlap(steps_within(start, axis.slope, for_first_ray), depths);
  }

  /// At a face of the part, a blank weight leaves out the samples that a neighbour owns.
  RowPair rows_at(Index z, Range depths) {
    if (z >= part_.begin.z && z + 1 < part_.end.z) return {z, z, z + 1, z_weights_.data()};
    const Range bounds = lattice_.bounds.along(z_axis);
    const Index first = greater(z, bounds.begin);
    const Index second = lesser(z + 1, bounds.end - 1);
    face_weights_.resize(z_weights_.size());
    for (Index index = depths.begin - part_.begin.x; index < depths.end - part_.begin.x; ++index) {
      const float weight = z_weights_[index];
      const float kept = first == second ? 0 : weight;
      face_weights_[index] = (weight >= 0.5F) == (z < part_.begin.z) ? kept : blank;
    }
    return {z, first, second, face_weights_.data()};
  }

  void cast_tile_row(Range depths, Range tile, Index z) {
    const RowPair rows = rows_at(z, depths);
    const Range inner{part_.begin.y, part_.end.y - 1};
    if (tile.contains(inner.begin)) cast_singly(depths, {inner.begin - 1, inner.begin}, rows);
    if (tile.contains(inner.end)) cast_singly(depths, {inner.end, inner.end + 1}, rows);
    for (Index y = tile.begin; y < tile.end; y += lanes) {
      if (overlap({y, y + lanes}, inner).empty()) continue;
      // Taking a sample twice does no harm, so a vector at a face moves inward.
      const Index first = clamped(y, inner.begin, inner.end - lanes);
      cast_vectors(depths, first, rows,
                   y + lanes < tile.end ? Voxel{0, lanes, 0} : Voxel{0, lanes - tile.size(), 1});
    }
  }

  void cast_singly(Range depths, Range taps, RowPair rows) {
    const Range bounds = lattice_.bounds.along(y_axis);
    for (Index y = taps.begin; y < taps.end; ++y) {
      const Range seen = depths_where(lattice_.columns, columns_, {y, y + 1}, depths);
      const auto row_of = [&](Index height, Index z) {
        return cast_.view.at({part_.begin.x, clamped(height, bounds.begin, bounds.end - 1), z});
      };
      const std::array around{row_of(y, rows.first), row_of(y, rows.second),
                              row_of(y + 1, rows.first), row_of(y + 1, rows.second)};
      for (Index index = seen.begin - part_.begin.x; index < seen.end - part_.begin.x; ++index) {
        const float across = y_weights_[index];
        const float down = rows.weights[index];
        if (!part_.along(y_axis).contains(across >= 0.5F ? y + 1 : y)) continue;
        const auto column = [&](int side) {
          const float first = around[2 * side][index];
          return teravox::mix(first, down > 0 ? around[2 * side + 1][index] : first, down);
        };
        const float sample = teravox::mix(column(0), column(across > 0 ? 1 : 0), across);
        float& ray = rays_[offsets_[index] + rows.z * pitch_ + y];
        if (sample > ray) ray = sample;
      }
    }
  }

  /// Casts a vector of rays on each plane, in the bricks that may raise them. The voxels at `ahead`
  /// from these will be wanted next.
  void cast_vectors(Range depths, Index y, RowPair rows, Voxel ahead) {
    const Range seen = depths_where(lattice_.columns, columns_, {y, y + lanes}, depths);
    if (seen.size() < 4 || lanes < 4) return cast_singly(seen, {y, y + lanes}, rows);
    const Voxel first{0, grid_.brick_of(y_axis, y), grid_.brick_of(z_axis, rows.first)};
    const Voxel last{0, grid_.brick_of(y_axis, y + lanes - 1), first.z};
    const ValueRange* const lower = cast_.bricks + grid_.bricks().offset_of(first);
    const ValueRange* const upper = cast_.bricks + grid_.bricks().offset_of(last);
    const float* const rays = rays_.data() + (rows.z * pitch_ + y);
    const auto planes_in = [&](Range bricks) {
      return overlap(grid_.voxels_of(x_axis, bricks), seen);
    };
    const auto may_raise = [&](Index brick) HWY_ATTR {
      const Floats top = all(greater(lower[brick].max, upper[brick].max));
      const Range planes = planes_in({brick, brick + 1});
      for (Index x = planes.begin; x < planes.end; ++x) {
        if (any(hn::Lt(load(rays + offsets_[x - part_.begin.x]), top))) return true;
      }
      return false;
    };
    const Range bricks = grid_.bricks_of(x_axis, seen);
    for (Index brick = bricks.begin; brick < bricks.end; ++brick) {
      const Index start = brick;
      while (brick < bricks.end && may_raise(brick)) ++brick;
      if (brick == start) continue;
      const Range planes = planes_in({start, brick});
      const Index begin = lesser(planes.begin, seen.end - 4);
      cast_fours({begin, greater(planes.end, begin + 4)}, y, rows, ahead);
    }
  }

  /// Takes four planes at a time. The last four may repeat some.
  HWY_NOINLINE void cast_fours([[maybe_unused]] Range depths, [[maybe_unused]] Index y,
                               [[maybe_unused]] RowPair rows, [[maybe_unused]] Voxel ahead) {
#if HWY_TARGET != HWY_SCALAR
    const Index stride = grid_.stored.strides().y;
    const Index to_upcoming = dot(ahead, grid_.stored.strides()) + stride;
    const Index to_far = (rows.second - rows.first) * grid_.stored.strides().z;
    const float* const first_voxel = cast_.view.at({part_.begin.x, y, rows.first});
    float* const rays = rays_.data() + (rows.z * pitch_ + y);
    const Index* const offsets = offsets_.data();
    const float* const y_weights = y_weights_.data();
    const Index last = depths.end - 4 - part_.begin.x;
    // The memory serves one row after another faster than it serves them side by side.
    const float* upcoming = first_voxel + (to_far + to_upcoming + depths.begin - part_.begin.x);
    Index fetched = 0;
    for (Index index = depths.begin - part_.begin.x;; index = lesser(index + 4, last)) {
      const float* const near = first_voxel + index;
      const float* const far = near + to_far;
      for (Index line = 0; line < lanes / 4; ++line) {
        __builtin_prefetch(upcoming + fetched, 0, 2);
        fetched += 16;
        if (fetched >= depths.size()) {
          fetched = 0;
          upcoming += stride;
        }
      }

      const auto mixed = [](Floats from, Floats to, Floats weights) HWY_ATTR {
        // A zero weight would still spread a blank.
        return mix(from, hn::IfThenElseZero(hn::Gt(weights, all(0)), to), weights);
      };
      const Floats down = load_repeated_four(rows.weights + index);
      const Floats across = load_repeated_four(y_weights + index);
      const auto row = [&](Index number) HWY_ATTR {
        return mixed(load_fours(floats, near + number * stride, stride),
                     load_fours(floats, far + number * stride, stride), down);
      };
      const Floats second = row(1);
      const Floats third = row(2);
      const Floats fourth = row(3);
      const Fours samples =
          transposed({mixed(row(0), second, across), mixed(second, third, across),
                      mixed(third, fourth, across), mixed(fourth, row(4), across)});
      const auto rises = [&](int plane, Floats values) HWY_ATTR {
        return hn::Gt(values, load(rays + offsets[index + plane]));
      };
      // A ray seldom rises, and a store would stall the next plane's load, which overlaps it.
      if (HWY_UNLIKELY(any(hn::Or(hn::Or(rises(0, samples.a), rises(1, samples.b)),
                                  hn::Or(rises(2, samples.c), rises(3, samples.d)))))) {
        const auto raise = [&](int plane, Floats values) HWY_ATTR {
          float* const place = rays + offsets[index + plane];
          store(keep_max(load(place), values), place);
        };
        raise(0, samples.a);
        raise(1, samples.b);
        raise(2, samples.c);
        raise(3, samples.d);
      }
      if (index == last) return;
    }
#endif
  }

  const RayCast& cast_;
  const Lattice lattice_;
  const Box part_;
  const BrickGrid grid_;
  const Range band_;
  const Range columns_;
  const Index pitch_;
  RawVector<float> rays_;
  // These have an entry for each plane of the part.
  std::vector<float> y_weights_;
  std::vector<float> z_weights_;
  std::vector<float> face_weights_;
  std::vector<Index> offsets_;  ///< Add z times the pitch, and y, to find a sample's ray.
};

void cast_block(const RayCast& cast, Range rows, Range columns, SubFrame& frame) {
  MaximaAlongX block(cast, rows, columns);
  block.cast();
  block.copy_into(frame);
}

}  // namespace
}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace teravox::cpu {

HWY_EXPORT(cast_block);

bool suits_maxima_along_x(const RayCast& cast) {
  const Lattice& lattice = cast.lattice;
  return cast.shading->mode == RenderMode::maximum && !cast.clip && lattice.depth_axis == x_axis &&
         lattice.columns.spacing == one_voxel && lattice.rows.spacing == one_voxel &&
         lattice.planes_per_voxel == 1 && lattice.plane_stride == 1 &&
         cast.part.shape().y > BrickGrid::side;
}

void cast_maxima_along_x(ThreadPool& pool, const RayCast& cast, SubFrame& frame) {
  const Range rows = frame.rows();
  const Range columns = frame.columns(rows);
  if (rows.empty() || columns.empty()) return;
  // A ray drifts through the rows and columns of voxels, so square blocks give the longest runs.
  const double side =
      std::sqrt(static_cast<double>(rows.size() * columns.size()) / (2 * pool.size()));
  const Index down =
      clamped<Index>(std::llround(static_cast<double>(rows.size()) / side), 1, rows.size());
  const Index across = lesser(ceil_div(Index{2} * pool.size(), down), columns.size());
  pool.for_each(down * across, [&](Index index, int /*worker*/) {
    HWY_DYNAMIC_DISPATCH(cast_block)(cast, rows.share(index / across, down),
                                     columns.share(index % across, across), frame);
  });
}

}  // namespace teravox::cpu
#endif
