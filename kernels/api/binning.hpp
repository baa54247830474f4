// The kernel that brings a plane down to a screen's resolution.
#pragma once

#include "common/statistics/sums.hpp"
#include "kernels/api/kernel.hpp"
#include "kernels/api/voxel_view.hpp"

namespace teravox::kernel {

/// For each of `bins.touching(chunk)`, x fastest, the sum of its voxels that lie in the chunk.
inline Kernel<RawVector<Sum>(const VoxelView& view, const Box& chunk, const VoxelBins& bins)>
    sum_bins{"sum bins"};

}  // namespace teravox::kernel
