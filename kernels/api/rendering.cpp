#include "kernels/api/rendering.hpp"

namespace teravox {
namespace {

/// Shrinks a box to the voxels in which some rays, side by side along one axis, have samples.
Box crossed_by(const Lattice& lattice, const LatticeAxis& axis, Range rays, const Box& box) {
  if (rays.empty() || box.empty()) return {};
  const int depth = lattice.depth_axis;
  const Range across = box.along(axis.axis);
  const Index width = ceil_div(rays.size() * axis.spacing, one_voxel);
  const Range planes = axis.planes_within({across.begin - width, across.end}, rays.begin,
                                          lattice.planes_of(box.along(depth)));
  if (planes.empty()) return {};
  const Index first = lattice.bounds.begin[depth];
  return box.with(axis.axis, overlap(across, axis.owners(rays, planes)))
      .with(depth, {first + planes.begin / lattice.planes_per_voxel,
                    first + ceil_div(planes.end, lattice.planes_per_voxel)});
}

}  // namespace

Box RayCast::crossed(const Box& box) const {
  return crossed_by(lattice, lattice.columns, {0, lattice.columns.rays},
                    crossed_by(lattice, lattice.rows, rows, overlap(box, part)));
}

float RayCast::floor_of(Voxel brick) const {
  if (clip) return clip->floor_among(BrickGrid{view.stored}.with_rim(brick));
  return shading->mode == RenderMode::maximum || shading->visible.empty()
             ? -infinity
             : shading->visible.front().after;
}

}  // namespace teravox
