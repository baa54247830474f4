// How the voxels of one cube line up with those of another on the same grid.
#pragma once

#include "common/geometry/box.hpp"

namespace teravox {

/// Along each axis, a target's voxel v takes the source's voxel `origin` + `step` x v. A step is 1,
/// or -1 where the source runs backward, or 0 where its one plane serves for all.
struct VoxelMap {
  Voxel origin;
  Voxel step{1, 1, 1};

  [[nodiscard]] TERAVOX_HOST_DEVICE Voxel source_of(Voxel target) const {
    return origin + Voxel{step.x * target.x, step.y * target.y, step.z * target.z};
  }

  [[nodiscard]] Box sources_of(const Box& targets) const {
    if (targets.empty()) return {};
    const Voxel one{1, 1, 1};
    const Voxel first = source_of(targets.begin);
    const Voxel last = source_of(targets.end - one);
    return hull(Box{first, first + one}, Box{last, last + one});
  }

  /// Returns those of the `targets` whose sources lie in a box.
  [[nodiscard]] Box covered_by(const Box& sources, Box targets) const {
    for (const int axis : memory_order) {
      const Range range{sources.begin[axis] - origin[axis], sources.end[axis] - origin[axis]};
      if (step[axis] == 0) continue;
      targets = targets.with(
          axis, overlap(targets.along(axis),
                        step[axis] > 0 ? range : Range{1 - range.end, 1 - range.begin}));
    }
    return targets.empty() ? Box{} : targets;
  }

  friend bool operator==(const VoxelMap&, const VoxelMap&) = default;
};

}  // namespace teravox
