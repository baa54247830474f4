#include "kernels/cuda/ray_tables.cuh"

#include <bit>

namespace teravox::gpu {
namespace {

/// Several lists that go to the card in one copy.
class Tables {
 public:
  /// `on_card` is set by upload().
  template <class T>
  void add(const std::vector<T>& values, const T*& on_card) {
    const std::size_t offset = (bytes_.size() + 15) / 16 * 16;
    const auto* const first = reinterpret_cast<const std::byte*>(values.data());
    bytes_.resize(offset);
    bytes_.insert(bytes_.end(), first, first + values.size() * sizeof(T));
    setters_.emplace_back([&on_card, offset](const std::byte* start) {
      on_card = reinterpret_cast<const T*>(start + offset);
    });
  }
  void upload(Buffer& buffer) const {
    const std::byte* const start = buffer.upload(bytes_);
    for (const auto& set : setters_) set(start);
  }

 private:
  std::vector<std::byte> bytes_;
  std::vector<std::function<void(const std::byte*)>> setters_;
};

Span span_of(Range range, Index first_stored) {
  return {static_cast<int>(range.begin - first_stored),
          static_cast<int>(range.end - 1 - first_stored)};
}

constexpr Index position_scale = Index{1} << Position::shift;

SceneAxis scene_axis(const RayCast& request, const LatticeAxis& rays) {
  const Lattice& lattice = request.lattice;
  const Box& stored = request.view.stored;
  const Index first_stored = stored.begin[rays.axis];
  const Index stride_bytes = stored.strides()[rays.axis] * Index{sizeof(float)};
  return {.ray_step = rays.spacing * position_scale,
          .sample_step =
              rays.slope * position_scale * lattice.plane_stride * (lattice.ascending ? 1 : -1),
          .voxel_stride = stored.strides()[rays.axis],
          .brick_stride = BrickGrid{stored}.bricks().strides()[rays.axis],
          .stride_bytes = stride_bytes >> 32 == 0 ? static_cast<std::uint32_t>(stride_bytes) : 0,
          .part = span_of(request.part.along(rays.axis), first_stored),
          .readable = span_of(overlap(lattice.bounds, stored).along(rays.axis), first_stored)};
}

void add_legs(const RayCast& request, Index first_column, Index first_row, Scene& scene,
              Tables& tables) {
  const Lattice& lattice = request.lattice;
  const int axis = lattice.depth_axis;
  const BrickGrid grid{request.view.stored};
  const Index first_stored = grid.stored.begin[axis];
  const Range samples = lattice.samples_on(lattice.planes_of(request.part.along(axis)));
  std::vector<Taps> depths;
  std::vector<Leg> legs;
  for (Index sample = 0; sample < samples.size(); ++sample) {
    const Index plane = lattice.plane_of(lattice.from_front(samples, sample));
    const Neighbours voxels =
        neighbours_at(lattice.depth_position(plane), lattice.bounds.along(axis));
    depths.push_back({static_cast<int>(voxels.first - first_stored),
                      static_cast<int>(voxels.second - first_stored), voxels.weight});
    const Index owner = lattice.bounds.begin[axis] + plane / lattice.planes_per_voxel;
    const ValueRange* const bricks =
        request.bricks + grid.brick_of(axis, owner) * grid.bricks().strides()[axis];
    const auto course_of = [&](const LatticeAxis& rays, Index first_ray) {
      const Index at = rays.position(first_ray, plane) - grid.stored.begin[rays.axis] * one_voxel;
      return Course{at * position_scale, at * position_scale, at * position_scale};
    };
    const Leg alone{course_of(lattice.columns, first_column), course_of(lattice.rows, first_row),
                    bricks, static_cast<int>(sample), 1};
    if (legs.empty() || !legs.back().absorb(alone)) legs.push_back(alone);
  }
  scene.depth_stride = grid.stored.strides()[axis];
  scene.plane_step = scene.depth_stride * lattice.plane_stride * (lattice.ascending ? 1 : -1);
  scene.mixes_planes = lattice.planes_per_voxel > 1;
  scene.leg_count = static_cast<int>(legs.size());
  tables.add(depths, scene.depths);
  tables.add(legs, scene.legs);
}

/// The hull of the ramps that reach beyond the polynomial's limit.
ValueRange steep_values(const Shading& shading) {
  const std::vector<Ramp>& ramps = shading.ramps;
  const float limit = shading.step_opacity.polynomial_limit;
  ValueRange steep;
  for (std::size_t index = 0; index < ramps.size(); ++index) {
    const Ramp& ramp = ramps[index];
    const bool starts_steep = ramp.base.opacity > limit;
    const bool ends_steep = ramp.base.opacity + ramp.rise.opacity > limit;
    // Rounding may misplace this by a little, and so little beyond its limit the polynomial holds.
    const float crossing =
        ramp.start + (limit - ramp.base.opacity) / ramp.rise.opacity / ramp.inverse_width;
    if (starts_steep != ends_steep) steep.include(crossing);
    if (starts_steep) steep.include(index == 0 ? -infinity : ramp.start);
    if (ends_steep) steep.include(index + 1 == ramps.size() ? infinity : ramps[index + 1].start);
  }
  return steep;
}

void add_colours(const Shading& shading, ColourRules& rules, Tables& tables) {
  std::vector<AlignedRamp> ramps;
  ramps.reserve(2 * shading.ramps.size());
  for (const Ramp& ramp : shading.ramps)
    ramps.push_back({ramp.base, ramp.rise, ramp.start, ramp.inverse_width});
  ramps.resize(greater<std::size_t>(ColourRules::least_ramps, std::bit_ceil(ramps.size() + 1)),
               {{}, {}, infinity, 0});
  rules.ramp_count = static_cast<int>(ramps.size());
  rules.visible_count = static_cast<int>(shading.visible.size());
  rules.transparent_through = shading.visible.empty() ? infinity : shading.visible.front().after;
  rules.steep = steep_values(shading);
  rules.step_opacity = shading.step_opacity;
  tables.add(ramps, rules.ramps);
  tables.add(shading.visible, rules.visible);
}

Clip clip_of(const RayCast& request) {
  const MiniMapView& map = request.clip->map;
  const auto along = [&](int axis) {
    return NoiseAxis{map.coordinates_from(axis, request.view.stored.begin[axis]),
                     span_of(map.centers.stored.along(axis), 0),
                     static_cast<int>(map.centers.stored.strides()[axis])};
  };
  const Lattice& lattice = request.lattice;
  return {map.centers.voxels,       map.sigmas.voxels,         along(lattice.columns.axis),
          along(lattice.rows.axis), along(lattice.depth_axis), request.clip->threshold};
}

}  // namespace

StripScene upload_scene(Buffer& buffer, const RayCast& request, const FrameLayout& layout) {
  const Voxel shape = request.view.stored.shape();
  if (std::max({shape.x, shape.y, shape.z}) >= Index{1} << 28) {
    throw Error("a GPU cannot render a part of " + shape_text(shape) +
                " voxels, since each side must be below 2^28; use --backend cpu");
  }
  StripScene strip{};
  strip.scene.voxels = request.view.voxels;
  strip.scene.across = scene_axis(request, request.lattice.columns);
  strip.scene.down = scene_axis(request, request.lattice.rows);
  if (request.clip) strip.clip = clip_of(request);
  Tables tables;
  tables.add(layout.layout(), strip.layout);
  add_legs(request, layout.columns(layout.rows()).begin, layout.rows().begin, strip.scene, tables);
  if (layout.mode() == RenderMode::colour) add_colours(*request.shading, strip.colours, tables);
  tables.upload(buffer);
  return strip;
}

}  // namespace teravox::gpu
