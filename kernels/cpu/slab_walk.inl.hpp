// Takes a band's rays along x through a slab, which is a few layers of bricks. Each voxel row of
// the slab is transposed once, and serves all its planes.

#include <algorithm>
#include <array>
#include <span>
#include <vector>

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {

template <class Rays>
class SlabWalk {
 public:
  SlabWalk(const RayCast& cast, Rays& rays)
      : cast_(cast),
        lattice_(cast.lattice),
        grid_{cast.view.stored},
        row_bounds_(lattice_.bounds.along(z_axis)),
        is_upward_((lattice_.rows.slope >= 0) == lattice_.ascending),
        rays_(rays),
        source_(cast.view, grid_.stored.along(y_axis)) {}

  void walk() {
    const Range layers = grid_.bricks_of(x_axis, cast_.part.along(x_axis));
    for (Index first = 0; first < layers.size(); first += std::ssize(slab_)) {
      Index count = 0;
      for (Index index = first; index < lesser(first + std::ssize(slab_), layers.size()); ++index)
        count +=
            rays_.find_spans(lattice_.from_front(layers, index), slab_.at(count).layer) ? 1 : 0;
      if (count > 0) walk_through(std::span(slab_).first(count));
    }
  }

 private:
  struct SlabLayer {
    Layer layer;
    std::vector<Plane> planes;
    Range depths;
    Range voxel_rows;
    bool is_behind = false;  ///< Its planes still list rows that have been passed over.
  };

  void list_planes(SlabLayer& one) const {
    const Range samples = lattice_.samples_on(one.layer.planes);
    one.planes.resize(static_cast<std::size_t>(samples.size()));
    for (Index index = 0; index < samples.size(); ++index)
      rays_.start_plane(lattice_.plane_of(lattice_.from_front(samples, index)), one.planes[index]);
    const Neighbours front = one.planes.front().depth;
    const Neighbours back = one.planes.back().depth;
    one.depths = {lesser(front.first, back.first), greater(front.second, back.second) + 1};
    const Range owning =
        overlap(lattice_.rows.owners(rays_.band(), one.layer.planes), cast_.part.along(z_axis));
    one.voxel_rows = overlap({owning.begin - 1, owning.end + 1}, row_bounds_);
    one.is_behind = false;
  }

  /// Returns the rows of bricks whose samples may be mixed from a voxel row.
  [[nodiscard]] Range brick_rows_served(const SlabLayer& one, Index voxel_row) const {
    if (!one.voxel_rows.contains(voxel_row)) return {};
    const Range near = overlap({voxel_row - 1, voxel_row + 2}, cast_.part.along(z_axis));
    return overlap(grid_.bricks_of(z_axis, near), one.layer.brick_rows);
  }

  [[nodiscard]] bool has_spans_at(const SlabLayer& one, Index voxel_row) const {
    const Range served = brick_rows_served(one, voxel_row);
    return !served.empty() && (!one.layer.spans_of(served.begin).empty() ||
                               !one.layer.spans_of(served.end - 1).empty());
  }

  /// Taking the voxel rows in the direction in which the rays drift keeps every ray's samples in
  /// order from front to back.
  void walk_through(std::span<SlabLayer> slab) {
    Range depths;
    Range voxel_rows;
    for (SlabLayer& one : slab) {
      list_planes(one);
      depths = hull(depths, one.depths);
      voxel_rows = hull(voxel_rows, one.voxel_rows);
    }
    source_.first_depth = depths.begin;
    const auto row_at = [&](Index step) {
      return is_upward_ ? voxel_rows.begin + step : voxel_rows.end - 1 - step;
    };
    const bool takes_every_row = lattice_.rows.spacing <= one_voxel;
    patched_bricks_.fill({-1, -1});
    plan_patches(slab, row_at(0));
    for (Index step = 0; step < voxel_rows.size() && !cast_.is_cancelled(); ++step) {
      const Index voxel_row = row_at(step);
      Index plane_count = 0;
      for (SlabLayer& one : slab) {
        const bool is_idle = !has_spans_at(one, voxel_row);
        if (std::exchange(one.is_behind, is_idle) && !is_idle) catch_up(one, voxel_row);
        plane_count += is_idle ? 0 : std::ssize(one.planes);
      }
      if (takes_every_row || is_needed(slab, voxel_row)) source_.finish();
      plan_patches(slab, row_at(step + 1));
      const Index rows_to_prefetch = takes_every_row ? source_.share_of_rows(plane_count) : 0;
      for (SlabLayer& one : slab) {
        if (one.is_behind) continue;
        for (Plane& plane : one.planes) {
          source_.advance(rows_to_prefetch);
          cast_rows_up_to(one.layer, plane, voxel_row);
        }
      }
    }
  }

  /// Drops the rows of rays that lie before a voxel row and its neighbours. They have no spans.
  void catch_up(SlabLayer& one, Index voxel_row) const {
    const Range ahead = is_upward_ ? Range{voxel_row - 1, row_bounds_.end}
                                   : Range{row_bounds_.begin, voxel_row + 2};
    for (Plane& plane : one.planes)
      plane.rows = overlap(plane.rows, lattice_.rows.rays_within(ahead, plane.index));
  }

  [[nodiscard]] Index next_row(const Plane& plane) const {
    return is_upward_ ? plane.rows.begin : plane.rows.end - 1;
  }
  [[nodiscard]] Neighbours next_voxel_rows(const Plane& plane) const {
    return neighbours_at(lattice_.rows.position(next_row(plane), plane.index), row_bounds_);
  }

  /// Casts those rows of rays on a plane whose voxel rows have both been transposed.
  HWY_INLINE void cast_rows_up_to(const Layer& layer, Plane& plane, Index voxel_row) {
    while (!plane.rows.empty()) {
      const Neighbours needed = next_voxel_rows(plane);
      if (is_upward_ ? needed.second > voxel_row : needed.first < voxel_row) return;
      rays_.cast_row(source_, layer, plane, next_row(plane));
      is_upward_ ? ++plane.rows.begin : --plane.rows.end;
    }
  }

  /// Says whether any plane's next rows of rays read this voxel row. A preview skips many.
  [[nodiscard]] bool is_needed(std::span<const SlabLayer> slab, Index voxel_row) const {
    const auto reads_it = [&](const Plane& plane) {
      const Range near = lattice_.rows.rays_within({voxel_row - 1, voxel_row + 2}, plane.index);
      for (Index row = near.begin; row < near.end; ++row) {
        const Neighbours rows =
            neighbours_at(lattice_.rows.position(row, plane.index), row_bounds_);
        if (rows.first == voxel_row || rows.second == voxel_row) return true;
      }
      return false;
    };
    return std::ranges::any_of(
        slab, [&](const SlabLayer& one) { return std::ranges::any_of(one.planes, reads_it); });
  }

  /// Plans what the spans need of one voxel row. A patch is a brick wide and starts a voxel before
  /// a brick does, so a span and its rim take one patch more than the span has bricks.
  void plan_patches(std::span<const SlabLayer> slab, Index voxel_row) {
    std::vector<TransposedRows::Patch>& patches = source_.plan(voxel_row);
    bool is_new = false;
    for (Index index = 0; index < std::ssize(slab); ++index) {
      const Range served = brick_rows_served(slab[index], voxel_row);
      is_new |= std::exchange(patched_bricks_.at(index), served) != served;
    }
    if (!is_new) return;
    patches.clear();
    depths_at_.assign(static_cast<std::size_t>(grid_.bricks().end.y + 1), Range{});
    for (Index index = 0; index < std::ssize(slab); ++index) {
      const Range served = patched_bricks_.at(index);
      for (Index brick_row = served.begin; brick_row < served.end; ++brick_row) {
        for (const Span& span : slab[index].layer.spans_of(brick_row)) {
          const Range bricks = grid_.bricks_of(y_axis, span.voxels);
          for (Index place = bricks.begin; place <= bricks.end; ++place)
            depths_at_[place] = hull(depths_at_[place], slab[index].depths);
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

  const RayCast& cast_;
  const Lattice lattice_;
  const BrickGrid grid_;
  const Range row_bounds_;
  const bool is_upward_;
  Rays& rays_;
  TransposedRows source_;
  std::array<SlabLayer, TransposedRows::most_layers> slab_;
  /// The planned patches are for these rows of bricks in each layer.
  std::array<Range, TransposedRows::most_layers> patched_bricks_;
  std::vector<Range> depths_at_;
};

}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
