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
  /// Those of a chunk that are not blank.
  [[nodiscard]] std::vector<float> values(const Box& chunk) const;
};

Summary summarize(const std::vector<float>& values);

/// Below the range, each bin, and above the range.
Counts histogram(const std::vector<float>& values, const std::vector<double>& edges);

/// Repeats the outer voxels of `bounds`.
double trilinear(const Cube& cube, const Box& bounds, Point point);

/// A value in units of the noise, which goes from the cells' middles to the voxels, and from those
/// to the point.
double significance(const MiniMap& map, Point point, double value);

/// The samples that `part` owns on one ray, front to back, without the blank ones. With a map they
/// are significances.
std::vector<double> samples(const Cube& cube, const Lattice& lattice, const Box& part, Index column,
                            Index row, const MiniMap* map = nullptr);

/// Red, green, blue and transmittance. No ray ends early.
std::array<double, 4> colour(const std::vector<double>& samples, const TransferFunction& function,
                             double step_length);

}  // namespace teravox::reference
