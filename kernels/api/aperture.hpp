// The kernel behind spectra: sums over part of the sky, channel by channel.
#pragma once

#include <vector>

#include "common/statistics/sums.hpp"
#include "kernels/api/kernel.hpp"
#include "kernels/api/voxel_view.hpp"

namespace teravox::kernel {

/// Returns a sum for each channel of the chunk. For each y of the chunk, `spans` gives the range of
/// x that the aperture covers, which must lie within the chunk. If `weights` has voxels, they are
/// a plane at z = 0, and each value is first multiplied by its pixel's weight, in float32.
inline Kernel<std::vector<Sum>(const VoxelView& view, const Box& chunk,
                               const std::vector<Range>& spans, const VoxelView& weights)>
    sum_aperture{"sum aperture"};

}  // namespace teravox::kernel
