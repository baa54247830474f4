// Interpolates between voxels in software, because a texture unit's weights have only 8 bits.
#pragma once

#include <cmath>

#include "common/rendering/lattice.hpp"
#include "kernels/api/voxel_view.hpp"

namespace teravox {

/// Names the two voxels that a position mixes. They are the same voxel beyond the outer centres,
/// and also where the weight is zero, so that a blank without weight cannot blank the sample.
struct Neighbours {
  Index first;
  Index second;
  float weight;
};

TERAVOX_HOST_DEVICE inline Neighbours neighbours_at(Index position, Range bounds) {
  const Tap tap = tap_at(position);
  const Index first = greater(tap.voxel, bounds.begin);
  const Index second = lesser(tap.voxel + (tap.weight > 0 ? 1 : 0), bounds.end - 1);
  return {first, second, first == second ? 0.0F : tap.weight};
}

/// Unlike a + t (b - a), this cannot overflow.
TERAVOX_HOST_DEVICE inline float mix(float a, float b, float t) {
  return fmaf(t, b, fmaf(-t, a, a));
}

/// Mixes along y, then z, then x, in the same order as the CPU's vector code.
TERAVOX_HOST_DEVICE inline float trilinear(const VoxelView& view, Neighbours x, Neighbours y,
                                           Neighbours z) {
  const auto on_plane = [&](Index column, Index plane) {
    return mix(*view.at({column, y.first, plane}), *view.at({column, y.second, plane}), y.weight);
  };
  const auto in_column = [&](Index column) {
    return mix(on_plane(column, z.first), on_plane(column, z.second), z.weight);
  };
  return mix(in_column(x.first), in_column(x.second), x.weight);
}

}  // namespace teravox
