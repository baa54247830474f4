// The kernel behind spectra: sums over part of the sky, channel by channel.
#pragma once

#include <vector>

#include "common/statistics/sums.hpp"
#include "kernels/api/kernel.hpp"
#include "kernels/api/voxel_view.hpp"

namespace teravox::kernel {

/// `spans` has the x of the aperture, within the chunk, for each of the chunk's y. The result has
/// an entry for each of its z.
inline Kernel<std::vector<Sum>(const VoxelView& view, const Box& chunk,
                               const std::vector<Range>& spans)>
    sum_aperture{"sum aperture"};

}  // namespace teravox::kernel
