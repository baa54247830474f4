#include "common/geometry/coarsening.hpp"

namespace teravox {

Coarsening Coarsening::of(const Box& fine, Index most) {
  constexpr Index most_on_the_sky = Index{1} << 22;
  most = greater<Index>(1, lesser(lesser(most, large_cube_voxels), fine.volume() / 16));
  Coarsening result{fine};
  while (true) {
    const Box coarse = result.coarse();
    const bool is_sky_too_large = coarse.strides().z > most_on_the_sky;
    if (coarse.volume() <= most && !is_sky_too_large) return result;
    if (!is_sky_too_large && coarse.end.z > greater(coarse.end.x, coarse.end.y)) {
      result.size.z += 1 + result.size.z / 16;
    } else {
      result.size.y = result.size.x += 1 + result.size.x / 16;
    }
  }
}

Box Coarsening::coarse_of(const Box& box) const {
  Box result;
  for (const int axis : memory_order) {
    const auto nearest = [&](Index face) {
      const Index from_start = face - fine.begin[axis];
      return face == fine.end[axis] ? ceil_div(from_start, size[axis])
                                    : (from_start + size[axis] / 2) / size[axis];
    };
    result = result.with(axis, {nearest(box.begin[axis]), nearest(box.end[axis])});
  }
  return result;
}

Box Coarsening::covering(const Box& box) const {
  Box result = coarse_of(box);
  for (const int axis : memory_order) {
    const Index holder = (box.begin[axis] - fine.begin[axis]) / size[axis];
    if (result.along(axis).empty()) result = result.with(axis, {holder, holder + 1});
  }
  return result;
}

Camera Coarsening::coarse_camera(Camera camera) const {
  const Point sides = to_point(size);
  for (const int axis : memory_order) {
    camera.center[axis] =
        (camera.center[axis] - to_point(fine.begin)[axis] + 0.5) / sides[axis] - 0.5;
  }
  camera.scale *= sides.x;
  camera.z_scale *= sides.z / sides.x;
  return camera;
}

}  // namespace teravox
