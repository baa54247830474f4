// The kernel that brings a plane down to a screen's resolution.
#pragma once

#include "common/statistics/sums.hpp"
#include "kernels/api/kernel.hpp"
#include "kernels/api/voxel_view.hpp"

namespace teravox::kernel {

/// Sums the chunk's voxels in each bin of `bins.touching(chunk)`. In the result, x varies fastest.
inline Kernel<RawVector<Sum>(const VoxelView& view, const Box& chunk, const VoxelBins& bins)>
    sum_bins{"sum bins"};

}  // namespace teravox::kernel
