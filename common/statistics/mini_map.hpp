// The mini-map: a coarse grid of the noise's centre and spread, the same for any partition.
#pragma once

#include <cstdint>
#include <vector>

#include "common/geometry/box.hpp"

namespace teravox {

/// A noise cell has too little data if its values are fewer than this and fewer than half its
/// voxels. The MAD of 256 values is good to 7%.
inline constexpr Index enough_values = 256;

enum class Estimator : std::uint8_t {
  mad,                 ///< The median, and 1.4826 times the median distance from it.
  standard_deviation,  ///< The mean, and the population's standard deviation.
};

/// Cuts a box into nearly equal noise cells. Along an axis of n voxels, cell i of m starts at
/// floor(i * n / m).
struct NoiseCellGrid {
  Box box;
  Voxel counts;

  /// Makes the cells as near to this size as a whole number of them can be.
  static NoiseCellGrid of(const Box& box, Point cell_size);

  [[nodiscard]] TERAVOX_HOST_DEVICE Box cells() const { return {{}, counts}; }
  [[nodiscard]] TERAVOX_HOST_DEVICE Index edge(int axis, Index cell) const {
    return box.begin[axis] + cell * box.along(axis).size() / counts[axis];
  }
  [[nodiscard]] TERAVOX_HOST_DEVICE Voxel corner(Voxel cell) const {
    return {edge(x_axis, cell.x), edge(y_axis, cell.y), edge(z_axis, cell.z)};
  }
  [[nodiscard]] TERAVOX_HOST_DEVICE Box voxels_of(const Box& some) const {
    return {corner(some.begin), corner(some.end)};
  }
  [[nodiscard]] TERAVOX_HOST_DEVICE Box voxels_of_cell(Voxel cell) const {
    return voxels_of({cell, cell + Voxel{1, 1, 1}});
  }
  [[nodiscard]] Index largest_cell_voxels() const;

  /// Returns the cells whose first voxel is among these.
  [[nodiscard]] Box cells_starting_in(const Box& voxels) const;
  /// Returns a voxel's position in units of cells. It is a whole number at the middle of a cell,
  /// linear between the middles, and constant beyond the outer ones.
  [[nodiscard]] float coordinate(int axis, Index voxel) const;
  /// Returns the cells that are needed to interpolate the noise at these voxels.
  [[nodiscard]] Box cells_around(const Box& voxels) const;
};

/// Holds the noise measured from a cell's own voxels. The floats are blank if it has no values.
struct CellNoise {
  float center = blank;
  float sigma = blank;
  float max = blank;
  Index count = 0;
  Index zeros = 0;  ///< This counts the values that are exactly 0.
};

/// Holds the noise of a box of a grid's cells, with x varying fastest.
struct MiniMap {
  NoiseCellGrid grid;
  Box cells;
  std::vector<float> centers;
  std::vector<float> sigmas;

  [[nodiscard]] MiniMap cut(const Box& some) const;
};

}  // namespace teravox
