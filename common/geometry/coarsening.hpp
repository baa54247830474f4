// Groups the voxels of a cube into the coarse voxels of its reduced copy.
#pragma once

#include "common/geometry/box.hpp"
#include "common/geometry/camera.hpp"

namespace teravox {

/// A cube with more voxels than this takes a noticeable time to read or to render.
inline constexpr Index large_cube_voxels = Index{1} << 26;

/// Describes the voxels that one coarse voxel covers, without their blanks.
struct CoveredVoxels {
  /// The greatest value alone would make compact sources too wide.
  static constexpr float peak_weight = 0.41F;

  float least;
  float mean;
  float greatest;

  /// Maximum-intensity frames are drawn from this value.
  [[nodiscard]] TERAVOX_HOST_DEVICE float peak() const {
    return peak_weight * greatest + (1 - peak_weight) * mean;
  }

  /// Colour frames are drawn from the voxel in the middle, which has the noise of any other. It is
  /// raised where the values are lopsided, as in a compact source, which interpolation would dim.
  [[nodiscard]] TERAVOX_HOST_DEVICE float typical(float middle) const {
    constexpr float lift = 0.14F;
    return middle + (lift * greatest + lift * least - 2 * lift * mean);
  }
};

/// Coarse voxels count from 0. The last one along an axis may cover fewer voxels than the others.
struct Coarsening {
  Box fine;
  Voxel size{1, 1, 1};  ///< A coarse voxel covers this many voxels. It is square on the sky.

  /// Makes at most `most` coarse voxels, about equally many along each axis. Each covers at least
  /// 16 voxels, so that two values for each fit in the cube's working memory.
  static Coarsening of(const Box& fine, Index most = large_cube_voxels);

  [[nodiscard]] Box coarse() const { return coarse_of(fine); }
  /// Moves each face of a box to the nearest face of a coarse voxel. The result may be empty.
  [[nodiscard]] Box coarse_of(const Box& box) const;
  /// This is like coarse_of(), but the result has at least one coarse voxel.
  [[nodiscard]] Box covering(const Box& box) const;
  /// Returns the camera that sees the coarse voxels as this one sees the voxels.
  [[nodiscard]] Camera coarse_camera(Camera camera) const;
};

/// Shares one client's voxels out among its coarse voxels. The outer coarse voxels stretch or
/// shrink to the faces of the part, so that no voxel is lost and none has to be borrowed.
struct CoarsePart {
  Coarsening coarsening;
  Box voxels;
  Box coarse;

  CoarsePart(const Coarsening& all, const Box& owned)
      : coarsening(all), voxels(owned), coarse(all.covering(owned)) {}

  /// A place in the halo repeats the nearest coarse voxel.
  [[nodiscard]] TERAVOX_HOST_DEVICE Range voxels_of(int axis, Index place) const {
    const Range places = coarse.along(axis);
    place = clamped(place, places.begin, places.end - 1);
    const Index first = coarsening.fine.begin[axis] + place * coarsening.size[axis];
    return {place == places.begin ? voxels.begin[axis] : first,
            place + 1 == places.end ? voxels.end[axis] : first + coarsening.size[axis]};
  }

  [[nodiscard]] Box voxels_of(const Box& places) const {
    Box box;
    for (const int axis : memory_order)
      box = box.with(axis, {voxels_of(axis, places.begin[axis]).begin,
                            voxels_of(axis, places.end[axis] - 1).end});
    return places.empty() ? Box{} : box;
  }
};

}  // namespace teravox
