// A frame's rays as the ray kernel sees them. The host works out all that is the same for every
// ray, so that the kernel needs no division and counts voxels in 32 bits.
#pragma once

#include <cstdint>

#include "kernels/api/rendering.hpp"
#include "kernels/cuda/launch.cuh"

namespace teravox::gpu {

/// Holds a lattice position, shifted so that the high word counts voxels from the first stored one
/// and the low word is the fraction. A step takes two instructions, and splitting it takes none.
struct Position {
  static constexpr int shift = 32 - fraction_bits;

  Index bits;

  [[nodiscard]] __device__ int voxel() const { return static_cast<int>(bits >> 32); }
  [[nodiscard]] __device__ std::uint32_t fraction() const {
    return static_cast<std::uint32_t>(bits);
  }
  /// Returns the weight of the voxel after voxel().
  [[nodiscard]] __device__ float weight() const {
    return held(static_cast<float>(fraction()) * 0x1p-32F);
  }
  /// Returns the nearest voxel, which owns the sample.
  [[nodiscard]] __device__ int owner() const {
    return voxel() + static_cast<int>(fraction() >> 31U);
  }
};

/// The voxels from `first` to `last`, both included.
struct Span {
  int first;
  int last;

  [[nodiscard]] __device__ bool contains(int voxel) const {
    return voxel >= first && voxel <= last;
  }
  [[nodiscard]] __device__ int nearest(int voxel) const { return clamped(voxel, first, last); }
  [[nodiscard]] __device__ Span within(Span other) const {
    return {greater(first, other.first), lesser(last, other.last)};
  }
};

/// Names the two voxels that a sample mixes along one axis, and the weight of the second. They are
/// the same voxel where that weight is zero, so that a blank without weight cannot blank a sample.
struct Taps {
  int first;
  int second;
  float weight;
};

/// Describes the cube along one of the two axes on which rays lie side by side.
struct SceneAxis {
  Index ray_step;     ///< The step from one ray's Position to the next ray's.
  Index sample_step;  ///< The step from one sample of a ray to the next, away from the camera.
  Index voxel_stride;
  Index brick_stride;
  std::uint32_t stride_bytes;  ///< This is `voxel_stride` in bytes, or 0 if that does not fit.
  Span part;                   ///< The voxels whose samples count.
  Span readable;               ///< The voxels that may be read. The outer ones are repeated.

  /// Moves a pointer along this axis in one instruction. `stride_bytes` must not be 0.
  [[nodiscard]] __device__ const float* moved(const float* voxel, unsigned count) const {
    return reinterpret_cast<const float*>(reinterpret_cast<const char*>(voxel) +
                                          std::uint64_t{count} * stride_bytes);
  }
  [[nodiscard]] __device__ Taps taps(Position at) const {
    const int first = readable.nearest(at.voxel());
    const int second = readable.nearest(at.voxel() + (at.fraction() != 0 ? 1 : 0));
    return {first, second, first == second ? 0 : at.weight()};
  }
};

/// A course says where the strip's first ray lies along one axis during a leg. Any other ray lies
/// further on by its offset, which is its number times the axis's `ray_step`.
struct Course {
  Index start;
  Index lowest;
  Index highest;

  [[nodiscard]] __device__ Position position(const SceneAxis& axis, Index offset,
                                             int sample) const {
    return {start + offset + sample * axis.sample_step};
  }
  /// Returns the voxels that the rays from one offset to another may mix.
  [[nodiscard]] __device__ Span met(Index first_offset, Index last_offset) const {
    return {Position{lowest + first_offset}.voxel(), Position{highest + last_offset}.voxel() + 1};
  }
};

/// A leg is a series of successive samples within one layer of bricks. All rays have the same legs.
struct Leg {
  static constexpr int most_samples = BrickGrid::side;

  Course across;
  Course down;
  const ValueRange* bricks;  ///< This points to the first brick of that layer.
  int first;                 ///< The number of its first sample, counted from the camera.
  int samples;

  /// Adds the samples that come next, unless they lie in another layer or are too many.
  bool absorb(const Leg& next) {
    if (next.bricks != bricks || samples + next.samples > most_samples) return false;
    across = {across.start, lesser(across.lowest, next.across.lowest),
              greater(across.highest, next.across.highest)};
    down = {down.start, lesser(down.lowest, next.down.lowest),
            greater(down.highest, next.down.highest)};
    samples += next.samples;
    return true;
  }
};

struct Scene {
  const float* voxels;
  SceneAxis across;  ///< Columns are counted along this axis.
  SceneAxis down;    ///< Rows are counted along this axis.
  Index depth_stride;
  Index plane_step;    ///< The stride from sample to sample, if none lies between planes.
  bool mixes_planes;   ///< This is true if some samples lie between two planes of voxels.
  const Taps* depths;  ///< This gives the planes that each sample mixes.
  const Leg* legs;     ///< The leg nearest to the camera comes first.
  int leg_count;
};

/// Names a ray by its column and row, counted from the strip's first ray.
struct RayNumber {
  int column;
  int row;

  [[nodiscard]] __device__ Index column_offset(const Scene& scene) const {
    return static_cast<Index>(static_cast<unsigned>(column)) * scene.across.ray_step;
  }
  [[nodiscard]] __device__ Index row_offset(const Scene& scene) const {
    return static_cast<Index>(static_cast<unsigned>(row)) * scene.down.ray_step;
  }
};

/// A footprint is the voxels that a thread's rays may mix during a leg.
struct Footprint {
  Span across;
  Span down;

  /// A thread's rays are neighbours in a column, from `own` on.
  __device__ Footprint(const Scene& scene, const Leg& leg, RayNumber own, int rays)
      : across(leg.across.met(own.column_offset(scene), own.column_offset(scene))),
        down(leg.down.met(own.row_offset(scene),
                          own.row_offset(scene) + (rays - 1) * scene.down.ray_step)) {}

  /// Returns whether the footprint lies within the part, so all samples count and none is clamped.
  [[nodiscard]] __device__ bool is_interior(const Scene& scene) const {
    return across.first >= scene.across.part.first && across.last <= scene.across.part.last &&
           down.first >= scene.down.part.first && down.last <= scene.down.part.last;
  }

  /// Returns bounds on the samples that count. The range is empty if none does.
  [[nodiscard]] __device__ ValueRange values(const Scene& scene, const Leg& leg) const {
    const Span columns = across.within(scene.across.part);
    const Span rows = down.within(scene.down.part);
    ValueRange range;
    if (columns.first > columns.last || rows.first > rows.last) return range;
    const auto brick = [](int voxel) {
      return static_cast<unsigned>(voxel) / unsigned{BrickGrid::side};
    };
    TERAVOX_NOT_UNROLLED
    for (unsigned row = brick(rows.first); row <= brick(rows.last); ++row) {
      TERAVOX_NOT_UNROLLED
      for (unsigned column = brick(columns.first); column <= brick(columns.last); ++column) {
        range.merge(leg.bricks[column * scene.across.brick_stride + row * scene.down.brick_stride]);
      }
    }
    return range;
  }
};

}  // namespace teravox::gpu
