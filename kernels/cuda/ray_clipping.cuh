// The sigma clip, as the ray kernel applies it to samples.
#pragma once

#include <cfloat>

#include "kernels/api/interpolation.hpp"
#include "kernels/cuda/ray_shading.cuh"

namespace teravox::gpu {

/// Leaves samples as they are.
struct NoClip {
  static constexpr bool clips = false;
};

/// Describes the mini-map along one of the scene's axes.
struct NoiseAxis {
  const float* coordinates;  ///< This gives each stored voxel's position in noise cells.
  Span cells;
  int cell_stride;

  [[nodiscard]] __device__ Taps cells_at(Taps voxels) const {
    const float place =
        mix(__ldg(coordinates + voxels.first), __ldg(coordinates + voxels.second), voxels.weight);
    const int first = cells.nearest(static_cast<int>(place));
    return {first, lesser(first + 1, cells.last), place - static_cast<float>(first)};
  }
  [[nodiscard]] __device__ Span cells_around(Span voxels) const {
    return {cells_at({voxels.first, voxels.first, 0}).first,
            cells_at({voxels.last, voxels.last, 0}).second};
  }
  [[nodiscard]] __device__ int offset_of(int cell) const {
    return (cell - cells.first) * cell_stride;
  }
};

/// Turns samples into significances, and blanks those below the threshold.
struct Clip {
  static constexpr bool clips = true;

  const float* centers;
  const float* sigmas;
  NoiseAxis across;
  NoiseAxis down;
  NoiseAxis deep;
  float threshold;

  [[nodiscard]] __device__ ValueRange kept(ValueRange significances) const {
    return SigmaClip::kept(significances, threshold);
  }

  /// Returns a value below which no sample of the footprint passes the clip. This one comparison
  /// drops most samples, so their noise is never interpolated.
  [[nodiscard]] __device__ float least_passing(const Scene& scene, const Leg& leg,
                                               const Footprint& footprint) const {
    const Taps front = scene.depths[leg.first];
    const Taps back = scene.depths[leg.first + leg.samples - 1];
    const Span columns = across.cells_around(footprint.across.within(scene.across.readable));
    const Span rows = down.cells_around(footprint.down.within(scene.down.readable));
    const Span planes =
        deep.cells_around({lesser(front.first, back.first), greater(front.second, back.second)});
    const int width = columns.last - columns.first + 1;
    const int height = rows.last - rows.first + 1;
    // With very small cells, the bound would cost more than it saves.
    constexpr int most_cells = 64;
    if (width * height * (planes.last - planes.first + 1) > most_cells) return -infinity;
    float least = infinity;
    TERAVOX_NOT_UNROLLED
    for (int plane = planes.first; plane <= planes.last; ++plane) {
      TERAVOX_NOT_UNROLLED
      for (int row = rows.first; row <= rows.last; ++row) {
        TERAVOX_NOT_UNROLLED
        for (int column = columns.first; column <= columns.last; ++column) {
          const int cell = deep.offset_of(plane) + down.offset_of(row) + across.offset_of(column);
          const float center = __ldg(centers + cell);
          const float rise = threshold * __ldg(sigmas + cell);
          least = fminf(least, center + rise - 1e-5F * (fabsf(center) + fabsf(rise)));
        }
      }
    }
    return least;
  }

  /// Returns the sample's significance, or a blank. The taps name the voxels that it mixed.
  [[nodiscard]] __device__ float of(float sample, Taps column, Taps row, Taps plane) const {
    const Taps u = across.cells_at(column);
    const Taps v = down.cells_at(row);
    const Taps w = deep.cells_at(plane);
    const auto trilinear = [&](const float* values) {
      const auto in_row = [&](int first) {
        return mix(__ldg(values + first + across.offset_of(u.first)),
                   __ldg(values + first + across.offset_of(u.second)), u.weight);
      };
      const auto on_plane = [&](int first) {
        return mix(in_row(first + down.offset_of(v.first)),
                   in_row(first + down.offset_of(v.second)), v.weight);
      };
      return mix(on_plane(deep.offset_of(w.first)), on_plane(deep.offset_of(w.second)), w.weight);
    };
    const float significance = (sample - trilinear(centers)) / trilinear(sigmas);
    // The result is kept finite, because a ray caster treats infinity as a blank.
    return significance >= threshold ? fminf(significance, FLT_MAX) : blank;
  }
};

}  // namespace teravox::gpu
