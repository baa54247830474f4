// The sampler that first copies a leg's voxels to shared memory. That suits rays along x, each
// of which would otherwise read a row of its own, and samples between planes, whose planes are then
// mixed once for the whole block.
#pragma once

#include <cuda_pipeline_primitives.h>

#include "kernels/cuda/ray_sampler.cuh"

namespace teravox::gpu {

/// For each sample the block keeps only the patch of voxels that its rays then cross, so the
/// memory that it needs does not grow with their slope. Patches repeat the outer voxels.
class Staged {
 public:
  static constexpr int rays = 2;
  static constexpr int block_columns = warp_size;
  static constexpr int block_rows = block_warps * rays;
  static constexpr bool has_interior_loop = true;

  static constexpr int row_pitch = block_columns + 1;
  /// This is three more than a patch needs, to spread a warp's writes over the banks at any slope.
  static constexpr int patch_pitch = row_pitch * (block_rows + 1) + 3;
  static constexpr std::size_t shared_bytes = sizeof(float) * patch_pitch * Leg::most_samples;

  /// Rays must be at most a voxel apart, and drift at most a voxel from sample to sample.
  static bool suits(const Lattice& lattice, const Scene& scene) {
    return (lattice.depth_axis == x_axis || scene.mixes_planes) && lattice.plane_stride == 1 &&
           scene.down.stride_bytes != 0 &&
           std::max({lattice.columns.spacing, lattice.rows.spacing, std::abs(lattice.columns.slope),
                     std::abs(lattice.rows.slope)}) <= one_voxel;
  }

  __device__ Staged(const Scene& scene, RayNumber block, RayNumber own)
      : scene_(scene), block_(block), own_{own.column - block.column, own.row - block.row} {}

  [[nodiscard]] __device__ Plan prepare(const Leg& leg, Plan wish) const {
    // This barrier also lets all threads finish with the last leg's patches.
    if (__syncthreads_or(wish != Plan::skip ? 1 : 0) == 0) return Plan::skip;
    if (scene_.depth_stride == 1) {
      copy_along_rays(leg);
    } else {
      mix_across_rays(leg);
    }
    return agree_on_loop(wish);
  }

  /// Within a patch, the lattice's own fixed point fits 32 bits.
  template <Loop, class Take>
  __device__ __forceinline__ void walk(const Leg& leg, Take take) const {
    const auto narrowed = [](Index bits) { return static_cast<unsigned>(bits >> Position::shift); };
    const auto weight_at = [](unsigned position) {
      return Position{position << unsigned{Position::shift}}.weight();
    };
    // The fractions of the block's first ray overflow on purpose, which drops the whole voxels.
    std::uint32_t column_fraction = first_column(leg, 0).fraction();
    std::uint32_t row_fraction = first_row(leg, 0).fraction();
    const float* patch = shared_memory<float>();
    TERAVOX_NOT_UNROLLED
    for (int sample = 0, count = leg.samples; sample < count; ++sample) {
      const unsigned column =
          narrowed(column_fraction) + own_.column * narrowed(scene_.across.ray_step);
      unsigned row = narrowed(row_fraction) + own_.row * narrowed(scene_.down.ray_step);
      const float* const in_column = patch + (column >> unsigned{fraction_bits});
      const auto in_row = [weight = weight_at(column)](const float* voxel) {
        return mix_if_weighed(voxel[0], voxel[1], weight);
      };
      Samples<rays> samples;
      TERAVOX_UNROLLED
      for (int ray = 0; ray < rays; ++ray, row += narrowed(scene_.down.ray_step)) {
        const float* const voxel = in_column + (row >> unsigned{fraction_bits}) * row_pitch;
        samples[ray] = mix_if_weighed(in_row(voxel), in_row(voxel + row_pitch), weight_at(row));
      }
      take(sample, samples);
      patch += patch_pitch;
      column_fraction += static_cast<std::uint32_t>(scene_.across.sample_step);
      row_fraction += static_cast<std::uint32_t>(scene_.down.sample_step);
    }
  }

 private:
  [[nodiscard]] __device__ Position first_column(const Leg& leg, int sample) const {
    return leg.across.position(scene_.across, block_.column_offset(scene_), sample);
  }
  [[nodiscard]] __device__ Position first_row(const Leg& leg, int sample) const {
    return leg.down.position(scene_.down, block_.row_offset(scene_), sample);
  }
  /// Returns the most voxels that `count` neighbouring rays mix along an axis.
  [[nodiscard]] __device__ static int extent(const SceneAxis& axis, int count) {
    return Position{(count - 1) * axis.ray_step + 0xffffffff}.voxel() + 2;
  }

  /// Fills the patches for rays along x. Each thread copies to one patch.
  __device__ void copy_along_rays(const Leg& leg) const {
    const int sample = static_cast<int>(threadIdx.x % Leg::most_samples);
    if (sample >= leg.samples) return;
    const Taps depth = scene_.depths[leg.first + sample];
    if (scene_.mixes_planes) {
      copy_patch(leg, sample, depth.first, [&](float* target, const float* voxel) {
        *target = mix(__ldg(voxel), __ldg(voxel + (depth.second - depth.first)), depth.weight);
      });
      return;
    }
    // These copies bypass the registers, so all of a thread's are in flight at once.
    copy_patch(leg, sample, depth.first, [](float* target, const float* voxel) {
      __pipeline_memcpy_async(target, voxel, sizeof(float));
    });
    __pipeline_commit();
    __pipeline_wait_prior(0);
  }

  /// Half a warp goes together through the rows of voxels that any patch needs, so that its loads
  /// are neighbours in memory.
  template <class Copy>
  __device__ void copy_patch(const Leg& leg, int sample, int plane, Copy copy) const {
    constexpr int groups = block_threads / Leg::most_samples;
    constexpr int turns = (row_pitch + Leg::most_samples - 1) / groups;
    const SceneAxis& across = scene_.across;
    const SceneAxis& down = scene_.down;
    const int left = first_column(leg, sample).voxel();
    const int top = first_row(leg, sample).voxel();
    const int column = leg.across.met(block_.column_offset(scene_), 0).first +
                       static_cast<int>(threadIdx.x / Leg::most_samples);
    Registers<const float*, turns> sources;
    Registers<bool, turns> is_in_patch;
    TERAVOX_UNROLLED
    for (int turn = 0; turn < turns; ++turn) {
      const int own = column + turn * groups;
      sources[turn] = held(across.moved(scene_.voxels + plane, across.readable.nearest(own)));
      is_in_patch[turn] = own >= left && own < left + extent(across, block_columns);
    }
    const int height = extent(down, block_rows);
    const Span tops = leg.down.met(block_.row_offset(scene_), block_.row_offset(scene_));
    float* target = shared_memory<float>() +
                    held(sample * patch_pitch + (tops.first - top) * row_pitch + column - left);
    TERAVOX_NOT_UNROLLED
    for (int row = tops.first; row < tops.last - 1 + height; ++row, target += row_pitch) {
      const int source_row = down.readable.nearest(row);
      const bool has_row = static_cast<unsigned>(row - top) < static_cast<unsigned>(height);
      TERAVOX_UNROLLED
      for (int turn = 0; turn < turns; ++turn) {
        if (has_row && is_in_patch[turn])
          copy(target + turn * groups, down.moved(sources[turn], source_row));
      }
    }
  }

  /// Fills the patches for samples between planes along y or z. A warp fills one patch at a time.
  __device__ void mix_across_rays(const Leg& leg) const {
    const int width = extent(scene_.across, block_columns);
    const int count = width * extent(scene_.down, block_rows);
    // Multiplying by this and shifting divides any place in a patch by the width.
    const int reciprocal = 65536 / width + 1;
    TERAVOX_NOT_UNROLLED
    for (auto sample = static_cast<int>(threadIdx.x / warp_size); sample < leg.samples;
         sample += block_warps) {
      const Taps depth = scene_.depths[leg.first + sample];
      const float* const plane = held(scene_.voxels + depth.first * scene_.depth_stride);
      const Index behind = held((depth.second - depth.first) * scene_.depth_stride);
      const int left = first_column(leg, sample).voxel();
      const int top = first_row(leg, sample).voxel();
      float* const patch = shared_memory<float>() + sample * patch_pitch;
      TERAVOX_NOT_UNROLLED
      for (auto place = static_cast<int>(threadIdx.x % warp_size); place < count;
           place += warp_size) {
        const int row = place * reciprocal >> 16;
        const int column = place - row * width;
        const float* const voxel =
            scene_.down.moved(plane + scene_.across.readable.nearest(left + column),
                              scene_.down.readable.nearest(top + row));
        patch[row * row_pitch + column] = mix(__ldg(voxel), __ldg(voxel + behind), depth.weight);
      }
    }
  }

  const Scene& scene_;
  RayNumber block_;  ///< The block's first ray.
  RayNumber own_;    ///< The thread's first ray, counted from the block's.
};

}  // namespace teravox::gpu
