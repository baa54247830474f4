// Plain scalar answers, in double precision, that share no arithmetic with the kernels.
#pragma once

#include <array>
#include <vector>

#include "common/rendering/lattice.hpp"
#include "common/rendering/transfer_function.hpp"
#include "common/statistics/counts.hpp"
#include "common/statistics/mini_map.hpp"
#include "common/statistics/summary.hpp"

namespace teravox::reference {

/// A cube in host memory.
struct Cube {
  Box box;
  std::vector<float> voxels;

  [[nodiscard]] float at(Voxel voxel) const { return voxels.at(box.offset_of(voxel)); }
  /// Returns the values of a chunk that are not blank.
  [[nodiscard]] std::vector<float> values(const Box& chunk) const;
};

Summary summarize(const std::vector<float>& values);

/// Returns the count below the range, the count in each bin, and the count above the range.
Counts histogram(const std::vector<float>& values, const std::vector<double>& edges);

/// Beyond `bounds`, the outer voxels are repeated.
double trilinear(const Cube& cube, const Box& bounds, Point point);

/// Returns a value in units of the local noise. The noise is interpolated from the middles of the
/// noise cells to the voxels, and from the voxels to the point.
double significance(const MiniMap& map, Point point, double value);

/// Returns the samples that `part` owns on one ray, front to back, without the blank ones. If a map
/// is given, it returns their significances instead.
std::vector<double> samples(const Cube& cube, const Lattice& lattice, const Box& part, Index column,
                            Index row, const MiniMap* map = nullptr);

/// Returns red, green, blue and transmittance. The ray never ends early.
std::array<double, 4> colour(const std::vector<double>& samples, const TransferFunction& function,
                             double step_length);

}  // namespace teravox::reference
