// A VoxelChoice in the form that a device can test, and the groups in which spectra are walked.
#pragma once

#include "kernels/api/collapse.hpp"
#include "kernels/portable/backend.cuh"

namespace teravox::TERAVOX_BACKEND {

/// A CPU walks this many neighbouring spectra at once, in loops that the compiler vectorises.
inline constexpr Index spectra_at_once = places_per_item > 1 ? 64 : 1;

/// Returns the size of a group that starts with `left` spectra to go. On a GPU it is a constant.
TERAVOX_HOST_DEVICE inline int group_size(Index left) {
  return spectra_at_once == 1 ? 1 : static_cast<int>(lesser(left, Index{spectra_at_once}));
}

struct ChosenAbove {
  float level;

  [[nodiscard]] TERAVOX_HOST_DEVICE bool counts(float value, Voxel /*voxel*/) const {
    return value > level;
  }
};

struct ChosenByClip {
  SigmaClip clip;
  BrickGrid grid;
  const ValueRange* bricks;

  [[nodiscard]] TERAVOX_HOST_DEVICE bool counts(float value, Voxel voxel) const {
    const Voxel brick{grid.brick_of(x_axis, voxel.x), grid.brick_of(y_axis, voxel.y),
                      grid.brick_of(z_axis, voxel.z)};
    if (bricks != nullptr && bricks[grid.bricks().offset_of(brick)].max < clip.threshold)
      return false;
    const MiniMapView& map = clip.map;
    return map.significance(value, map.cells_at(x_axis, voxel.x), map.cells_at(y_axis, voxel.y),
                            map.cells_at(z_axis, voxel.z)) >= clip.threshold;
  }
};

/// Calls `work(rule)` with one of the two rules above.
template <class Work>
void with_rule(const VoxelChoice& choice, Work work) {
  if (choice.clip) return work(ChosenByClip{*choice.clip, choice.grid, choice.bricks});
  work(ChosenAbove{choice.above});
}

}  // namespace teravox::TERAVOX_BACKEND
