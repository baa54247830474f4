// The kernels that read the bricks which a range query selects.
#pragma once

#include <vector>

#include "common/base/raw_vector.hpp"
#include "common/statistics/tally.hpp"
#include "kernels/api/kernel.hpp"

namespace teravox {

/// One channel of a piece, and where its voxels go in a list.
struct ListedPlane {
  Box voxels;
  Index first;
};

namespace kernel {

/// The values within a closed range, in each piece's channels: BrickGrid::side tallies for each.
inline Kernel<RawVector<Tally>(const VoxelView& view, const std::vector<Box>& pieces,
                               ValueRange values)>
    tally_planes{"tally planes"};

inline Kernel<RawVector<FoundVoxel>(const VoxelView& view, const std::vector<ListedPlane>& planes,
                                    ValueRange values, Index count)>
    list_voxels{"list voxels"};

}  // namespace kernel

}  // namespace teravox
