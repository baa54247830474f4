// Sums over an aperture, and along the spectral axis, as mergeable states.
#pragma once

#include <vector>

#include "common/base/raw_vector.hpp"
#include "common/geometry/box.hpp"

namespace teravox {

struct Sum {
  double total = 0;
  Index count = 0;

  TERAVOX_HOST_DEVICE void merge(const Sum& other) {
    total += other.total;
    count += other.count;
  }
  /// Returns NaN if nothing was counted.
  [[nodiscard]] double mean() const {
    return count > 0 ? total / static_cast<double>(count) : blank;
  }
};

/// Divides voxels into equal blocks, counted from a corner.
struct VoxelBins {
  Voxel corner;
  Voxel size;

  [[nodiscard]] TERAVOX_HOST_DEVICE Box voxels_of(Voxel bin) const {
    const Voxel first = corner + Voxel{bin.x * size.x, bin.y * size.y, bin.z * size.z};
    return {first, first + size};
  }
  [[nodiscard]] Box touching(const Box& voxels) const {
    Box bins;
    if (voxels.empty()) return bins;
    for (const int axis : memory_order)
      bins = bins.with(axis, {(voxels.begin[axis] - corner[axis]) / size[axis],
                              ceil_div(voxels.end[axis] - corner[axis], size[axis])});
    return bins;
  }
};

/// Holds the greatest value that counted, and a few weighted sums, for each pixel of a rectangle on
/// the sky.
struct SkySums {
  static constexpr int most_terms = 3;

  /// Returns the sums for the pixels of a box, before any value has counted.
  static SkySums of(const Box& voxels, int terms);

  /// The pixels of `other` must lie within this one's.
  void merge(const SkySums& other);
  [[nodiscard]] double sum(int term, Index pixel) const {
    return sums[term * pixels.volume() + pixel];
  }

  Box pixels;  ///< This box runs from 0 to 1 along z.
  int terms = 0;
  RawVector<float> peaks;  ///< These are minus infinity where no value counted.
  RawVector<double> sums;  ///< There is one plane for each term.
};

}  // namespace teravox
