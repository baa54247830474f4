// The first stage of marching cubes, which turns each row of a piece and its rim into bit masks.
#pragma once

#include <cstdint>
#include <span>

#include "kernels/api/kernel.hpp"

namespace teravox {

inline constexpr Index rimmed_side = BrickGrid::side + 2;

/// Bit b stands for the voxel at x = b - 1, counted from the piece's first voxel.
struct RowMarks {
  std::uint32_t above;
  std::uint32_t valid;
};

struct RowMarking {
  VoxelView view;
  Box bounds;  ///< Voxels beyond these are not valid.
  std::span<const Box> pieces;
  float level;
  RowMarks* marks;  ///< Each piece gets rimmed_side planes of rimmed_side rows.
};

namespace cpu {
/// This is fastest if the pieces come in the order of their voxels in memory.
void mark_rows(ThreadPool& pool, const RowMarking& marking);
}  // namespace cpu

}  // namespace teravox
