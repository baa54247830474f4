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
  float floor;  ///< No value up to this passes the clip.

  [[nodiscard]] TERAVOX_HOST_DEVICE bool counts(float value, Voxel voxel) const {
    if (!(value > floor)) return false;
    const Voxel brick{grid.brick_of(x_axis, voxel.x), grid.brick_of(y_axis, voxel.y),
                      grid.brick_of(z_axis, voxel.z)};
    if (bricks != nullptr && bricks[grid.bricks().offset_of(brick)].max < clip.threshold)
      return false;
    const MiniMapView& map = clip.map;
    return map.significance(value, map.cells_at(x_axis, voxel.x), map.cells_at(y_axis, voxel.y),
                            map.cells_at(z_axis, voxel.z)) >= clip.threshold;
  }
};

/// A clip gives its floor only among a few noise cells at a time.
inline float floor_in(const SigmaClip& clip, const Box& chunk) {
  const VoxelBins parts{chunk.begin, {48, 48, 48}};
  const Box all = parts.touching(chunk);
  float floor = infinity;
  for (Index index = 0; index < all.volume(); ++index)
    floor = lesser(floor, clip.floor_among(overlap(parts.voxels_of(all.voxel_at(index)), chunk)));
  return floor;
}

/// Calls `work(rule)` with one of the two rules above.
template <class Work>
void with_rule(const VoxelChoice& choice, const Box& chunk, Work work) {
  if (!choice.clip) return work(ChosenAbove{choice.above});
  // The host cannot read a GPU's mini-map.
  const float floor = spectra_at_once > 1 ? floor_in(*choice.clip, chunk) : -infinity;
  work(ChosenByClip{*choice.clip, choice.grid, choice.bricks, floor});
}

}  // namespace teravox::TERAVOX_BACKEND
