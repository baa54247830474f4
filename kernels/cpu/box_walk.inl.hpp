// Takes a band's rays through the visible boxes of a sparse frame, one plane after another.

#include <array>
#include <vector>

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {

/// Copies the short rows along y that rays along x need. It keeps the four around a line.
class GatheredRows {
 public:
  explicit GatheredRows(const VoxelView& view) : view_(view), stride_(view.stored.strides().y) {}

  [[nodiscard]] HWY_INLINE const float* at(Range columns, Index row, Index depth) {
    Slot& slot = slots_.at((row & 1) * 2 + (depth & 1));
    const float* const first = view_.at({depth, columns.begin, row});
    if (first != slot.first || columns.size() != slot.count) {
      slot.first = first;
      slot.count = columns.size();
      float* const values = slot.values.data();
      for (Index index = 0; index < slot.count; ++index) values[index] = first[index * stride_];
      store(all(blank), values + slot.count);
    }
    return slot.values.data();
  }
  [[nodiscard]] static const float* upcoming(const float* row, Index /*count*/) { return row; }

 private:
  struct Slot {
    const float* first = nullptr;
    Index count = 0;
    std::array<float, BrickGrid::side + 2 + lanes> values{};
  };

  const VoxelView& view_;
  Index stride_;
  std::array<Slot, 4> slots_;
};

/// Returns the rays that cross a plane at these positions.
inline Range rays_at(const LatticeAxis& axis, Range positions, Index plane) {
  const Index first = axis.position(0, plane);
  return {ceil_div(positions.begin - first, axis.spacing),
          ceil_div(positions.end - first, axis.spacing)};
}

/// A box's rows are too short and too few for the hardware to foresee.
inline void prefetch_around(const VoxelView& view, const Box& positions) {
  Box voxels;
  for (const int axis : memory_order) {
    voxels = voxels.with(
        axis, {tap_at(positions.begin[axis]).voxel, tap_at(positions.end[axis] - 1).voxel + 2});
  }
  voxels = overlap(voxels, view.stored);
  for (Index z = voxels.begin.z; z < voxels.end.z; ++z) {
    for (Index y = voxels.begin.y; y < voxels.end.y; ++y) {
      const float* const row = view.at({voxels.begin.x, y, z});
      __builtin_prefetch(row, 0, 2);
      __builtin_prefetch(row + voxels.shape().x - 1, 0, 2);
    }
  }
}

/// Lists those boxes of a layer that can change the band's rays, cut to the band.
template <class Rays>
void choose_boxes(const RayCast& cast, Rays& rays, const std::vector<VisibleBox>& all, Range planes,
                  std::vector<VisibleBox>& chosen) {
  const LatticeAxis& across = cast.lattice.columns;
  const LatticeAxis& down = cast.lattice.rows;
  const Range owners = down.owners(rays.band(), planes);
  const Range reach{owners.begin * one_voxel - one_voxel / 2,
                    owners.end * one_voxel - one_voxel / 2};
  chosen.clear();
  for (const VisibleBox& box : all) {
    const Range heights = overlap(box.positions.along(down.axis), reach);
    if (heights.empty()) continue;
    const auto rays_in = [&](const LatticeAxis& axis, Range positions) {
      return axis.rays_within({owner_of(positions.begin), owner_of(positions.end) + 1}, planes);
    };
    if (!rays.affects(box.brick, rays_in(across, box.positions.along(across.axis)),
                      rays_in(down, heights)))
      continue;
    chosen.push_back({box.positions.with(down.axis, heights), box.floor, box.brick});
    prefetch_around(cast.view, chosen.back().positions);
  }
}

template <class Rays, class Rows>
void walk_boxes(const RayCast& cast, const VisibleBoxes& layers, Rays& rays, Rows source) {
  const Lattice& lattice = cast.lattice;
  const int depth = lattice.depth_axis;
  std::vector<VisibleBox> boxes;
  Plane plane{};
  for (Index number = 0; number < std::ssize(layers) && !cast.is_cancelled(); ++number) {
    const Index layer = lattice.from_front({0, std::ssize(layers)}, number);
    const Range planes = rays.planes_of(layer);
    if (planes.empty()) continue;
    choose_boxes(cast, rays, layers[layer], planes, boxes);
    const Range samples = boxes.empty() ? Range{} : lattice.samples_on(planes);
    for (Index index = 0; index < samples.size(); ++index) {
      rays.start_plane(lattice.plane_of(lattice.from_front(samples, index)), plane);
      const Index position = lattice.depth_position(plane.index);
      for (const VisibleBox& box : boxes) {
        if (!box.positions.along(depth).contains(position)) continue;
        const auto rays_in = [&](const LatticeAxis& axis) {
          return rays_at(axis, box.positions.along(axis.axis), plane.index);
        };
        rays.cast_rectangle(source, plane, rays_in(lattice.columns), rays_in(lattice.rows),
                            box.floor);
      }
    }
  }
}

}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
