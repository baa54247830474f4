// The first stage of marching cubes: each row of a piece and its rim becomes two words.
#pragma once

#include <cstdint>
#include <span>

#include "kernels/api/kernel.hpp"

namespace teravox {

inline constexpr Index rimmed_side = BrickGrid::side + 2;

/// Bit b is the voxel b - 1 along x from the piece's first.
struct RowMarks {
  std::uint32_t above;
  std::uint32_t valid;
};

struct RowMarking {
  VoxelView view;
  Box bounds;  ///< Voxels beyond these are not valid.
  std::span<const Box> pieces;
  float level;
  RowMarks* marks;  ///< For each piece, rimmed_side planes of rimmed_side rows.
};

namespace cpu {
/// Fastest if the pieces are in the order of their voxels in memory.
void mark_rows(ThreadPool& pool, const RowMarking& marking);
}  // namespace cpu

}  // namespace teravox
