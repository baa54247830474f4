// Takes a band's rays through the visible boxes of a sparse frame, one plane after another.

#include <vector>

HWY_BEFORE_NAMESPACE();
namespace teravox::cpu::HWY_NAMESPACE {

template <class Rays>
class BoxWalk {
 public:
  BoxWalk(const RayCast& cast, Rays& rays) : cast_(cast), lattice_(cast.lattice), rays_(rays) {}

  void walk(const VisibleBoxes& layers) {
    Plane plane{};
    for (Index number = 0; number < std::ssize(layers) && !cast_.is_cancelled(); ++number) {
      const Index layer = lattice_.from_front({0, std::ssize(layers)}, number);
      const Range planes = rays_.planes_of(layer);
      if (planes.empty()) continue;
      choose(layers[layer], planes);
      if (chosen_.empty()) continue;
      read_chosen();
      const Range samples = lattice_.samples_on(planes);
      for (Index index = 0; index < samples.size(); ++index) {
        rays_.start_plane(lattice_.plane_of(lattice_.from_front(samples, index)), plane);
        cast_plane(plane);
      }
    }
  }

 private:
  /// Holds a box that is cut to the band, and says where its rows of voxels lie.
  struct ChosenBox {
    Box positions;
    float floor;
    Box voxels;
    const float* first_voxel = nullptr;
    Voxel first = {};  ///< This is that voxel's column, row and depth.
    Index row_stride = 0;
    Index depth_stride = 0;

    [[nodiscard]] const float* at(Index column, Index row, Index depth) const {
      return first_voxel +
             (column - first.x + (row - first.y) * row_stride + (depth - first.z) * depth_stride);
    }
    [[nodiscard]] static const float* upcoming(const float* row, Index /*count*/) { return row; }
  };

  /// Lists those boxes of a layer that can change the band's rays.
  void choose(const std::vector<VisibleBox>& boxes, Range planes) {
    const LatticeAxis& across = lattice_.columns;
    const LatticeAxis& down = lattice_.rows;
    const Range owners = down.owners(rays_.band(), planes);
    const Range reach{owners.begin * one_voxel - one_voxel / 2,
                      owners.end * one_voxel - one_voxel / 2};
    chosen_.clear();
    for (const VisibleBox& box : boxes) {
      const Range heights = overlap(box.positions.along(down.axis), reach);
      if (heights.empty()) continue;
      const Box positions = box.positions.with(down.axis, heights);
      Box voxels;
      for (const int axis : memory_order) {
        voxels.begin[axis] = tap_at(positions.begin[axis]).voxel;
        voxels.end[axis] = tap_at(positions.end[axis] - 1).voxel + 2;
      }
      voxels = overlap(voxels, lattice_.bounds);
      // A small box is cast sooner than it is tested.
      const auto near = [&](const LatticeAxis& axis) {
        return axis.rays_within(voxels.along(axis.axis), planes);
      };
      if (voxels.volume() < 64 || rays_.affects(box.brick, near(across), near(down)))
        chosen_.push_back({positions, box.floor, voxels});
    }
  }

  /// A box's rows are too short and too few for the hardware to foresee.
  void prefetch(const Box& voxels) const {
    for (Index z = voxels.begin.z; z < voxels.end.z; ++z) {
      for (Index y = voxels.begin.y; y < voxels.end.y; ++y) {
        const float* const row = cast_.view.at({voxels.begin.x, y, z});
        __builtin_prefetch(row, 0, 2);
        __builtin_prefetch(row + voxels.shape().x / 2, 0, 2);
        __builtin_prefetch(row + voxels.shape().x - 1, 0, 2);
      }
    }
  }

  /// Rays along x get a transposed copy of each box. The others read the voxels where they lie.
  void read_chosen() {
    const bool is_along_x = lattice_.depth_axis == x_axis;
    const auto room_for = [](Voxel shape) { return ceil_div(shape.x, 4) * 4 * shape.y * shape.z; };
    Index room = lanes;
    for (const ChosenBox& box : chosen_) room += is_along_x ? room_for(box.voxels.shape()) : 0;
    transposed_.resize(static_cast<std::size_t>(room));
    store(all(blank), &transposed_[room - lanes]);
    float* target = transposed_.data();
    const Voxel strides = cast_.view.stored.strides();
    constexpr Index lead = 3;
    for (Index index = -lead; index < std::ssize(chosen_); ++index) {
      if (index + lead < std::ssize(chosen_)) prefetch(chosen_[index + lead].voxels);
      if (index < 0) continue;
      ChosenBox& box = chosen_[index];
      const Voxel begin = box.voxels.begin;
      const Voxel shape = box.voxels.shape();
      const float* const source = cast_.view.at(begin);
      box.first = {begin[lattice_.columns.axis], begin[lattice_.rows.axis],
                   begin[lattice_.depth_axis]};
      box.first_voxel = is_along_x ? target : source;
      box.row_stride = is_along_x ? shape.y : strides[lattice_.rows.axis];
      box.depth_stride = is_along_x ? shape.y * shape.z : strides[lattice_.depth_axis];
      if (!is_along_x) continue;
      for (Index z = 0; z < shape.z; ++z) {
        transpose_rows(source + z * strides.z, strides.y, ceil_div(shape.x, 4) * 4, shape.y,
                       target + z * shape.y, box.depth_stride);
      }
      target += room_for(shape);
    }
  }

  void cast_plane(const Plane& plane) {
    const Index position = lattice_.depth_position(plane.index);
    for (const ChosenBox& box : chosen_) {
      if (!box.positions.along(lattice_.depth_axis).contains(position)) continue;
      rays_.cast_rectangle(box, plane, rays_in(box.positions, lattice_.columns, plane.index),
                           rays_in(box.positions, lattice_.rows, plane.index), box.floor);
    }
  }

  const RayCast& cast_;
  const Lattice lattice_;
  Rays& rays_;
  std::vector<ChosenBox> chosen_;
  RawVector<float> transposed_;
};

}  // namespace teravox::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
