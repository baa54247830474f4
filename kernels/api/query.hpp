// The kernels that read the bricks which a range query selects.
#pragma once

#include <vector>

#include "common/base/raw_vector.hpp"
#include "common/statistics/tally.hpp"
#include "kernels/api/kernel.hpp"

namespace teravox {

/// Holds one channel of a piece, and the index at which its voxels start in the output list.
struct ListedPlane {
  Box voxels;
  Index first;
};

namespace kernel {

/// Tallies the values within a closed range, by channel. Each piece gets BrickGrid::side tallies.
inline Kernel<RawVector<Tally>(const VoxelView& view, const std::vector<Box>& pieces,
                               ValueRange values)>
    tally_planes{"tally planes"};

inline Kernel<RawVector<FoundVoxel>(const VoxelView& view, const std::vector<ListedPlane>& planes,
                                    ValueRange values, Index count)>
    list_voxels{"list voxels"};

}  // namespace kernel

}  // namespace teravox
