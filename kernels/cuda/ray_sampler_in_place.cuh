// The sampler that reads voxels where they lie. That suits rays along y and z, whose columns run
// along x, so that a warp's loads are neighbours in memory.
#pragma once

#include "kernels/cuda/ray_sampler.cuh"

namespace teravox::gpu {

/// Says how densely a frame is sampled. Each kind can also serve the earlier ones, but costs more.
enum class Density : std::uint8_t {
  /// The rays of a column are exactly a voxel apart, as they are whenever the view is zoomed out.
  /// Each row of voxels then serves two of them.
  rows_a_voxel_apart,
  on_planes,       ///< Rows are any distance apart, and samples lie on planes of voxels.
  between_planes,  ///< Samples mix two planes too.
};

template <int Rays, Density Sampling>
class InPlace {
 public:
  static constexpr int rays = Rays;
  /// Wide blocks waste less of the memory's 64-byte lines at their two sides.
  static constexpr int block_columns = 4 * warp_size;
  static constexpr std::size_t shared_bytes = 0;
  /// Samples between planes rarely come here: Staged takes nearly all, except in previews.
  static constexpr bool has_interior_loop = Sampling != Density::between_planes;

  __device__ InPlace(const Scene& scene, RayNumber /*block*/, RayNumber own)
      : scene_(scene), own_(own) {}

  /// The barrier also keeps the warps close together, so the rows that they share are still cached.
  [[nodiscard]] __device__ Plan prepare(const Leg& /*leg*/, Plan wish) const {
    const bool suits = scene_.across.voxel_stride == 1 && scene_.down.stride_bytes != 0;
    return agree_on_loop(wish == Plan::interior && !suits ? Plan::general : wish);
  }

  template <Loop Kind, class Take>
  __device__ __forceinline__ void walk(const Leg& leg, Take take) const {
    const SceneAxis& down = scene_.down;
    const float* plane = scene_.voxels + scene_.depths[leg.first].first * scene_.depth_stride;
    Position column{leg.across.start + own_.column_offset(scene_)};
    Position row{leg.down.start + own_.row_offset(scene_)};
    TERAVOX_NOT_UNROLLED
    for (int sample = 0, count = leg.samples; sample < count; ++sample) {
      Samples<rays> samples;
      if constexpr (Sampling == Density::between_planes) {
        const Taps depth = scene_.depths[leg.first + sample];
        plane = scene_.voxels + depth.first * scene_.depth_stride;
        samples = on_plane<Kind>(plane, column, row);
        if (depth.weight > 0) {
          const Samples<rays> behind = on_plane<Kind>(plane + scene_.depth_stride, column, row);
          TERAVOX_UNROLLED
          for (int ray = 0; ray < rays; ++ray)
            samples[ray] = mix(samples[ray], behind[ray], depth.weight);
        }
      } else {
        samples = on_plane<Kind>(plane, column, row);
        plane += scene_.plane_step;
      }
      take(sample, samples);
      column.bits += scene_.across.sample_step;
      row.bits += down.sample_step;
    }
  }

 private:
  template <Loop Kind>
  [[nodiscard]] __device__ __forceinline__ Samples<rays> on_plane(const float* plane,
                                                                  Position column,
                                                                  Position row) const {
    const SceneAxis& across = scene_.across;
    const SceneAxis& down = scene_.down;
    const float weight = column.weight();
    const auto in_column = [&](int index) {
      return held(plane + across.readable.nearest(index) * across.voxel_stride);
    };
    const float* const left =
        Kind == Loop::interior ? held(plane + column.voxel()) : in_column(column.voxel());
    const float* const right = Kind == Loop::interior ? nullptr : in_column(column.voxel() + 1);
    const auto in_row = [&](int index) {
      if constexpr (Kind == Loop::interior) {
        const float* const voxel = down.moved(left, index);
        return mix_if_weighed(__ldg(voxel), __ldg(voxel + 1), weight);
      } else {
        const Index offset = down.readable.nearest(index) * down.voxel_stride;
        return mix_if_weighed(__ldg(left + offset), __ldg(right + offset), weight);
      }
    };
    Samples<rays> samples;
    if constexpr (Sampling == Density::rows_a_voxel_apart) {
      const float row_weight = row.weight();
      float above = in_row(row.voxel());
      TERAVOX_UNROLLED
      for (int ray = 0; ray < rays; ++ray) {
        const float below = in_row(row.voxel() + ray + 1);
        samples[ray] = mix_if_weighed(above, below, row_weight);
        above = below;
      }
    } else {
      TERAVOX_UNROLLED
      for (int ray = 0; ray < rays; ++ray, row.bits += down.ray_step)
        samples[ray] = mix_if_weighed(in_row(row.voxel()), in_row(row.voxel() + 1), row.weight());
    }
    return samples;
  }

  const Scene& scene_;
  RayNumber own_;
};

}  // namespace teravox::gpu
