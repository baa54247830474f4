// The kernel that multiplies each channel by a factor of its own.
#pragma once

#include <span>

#include "kernels/api/kernel.hpp"
#include "kernels/api/voxel_view.hpp"

namespace teravox::kernel {

/// `factors` is in host memory, and has a number for each channel of the chunk. Each product is
/// computed in double precision and rounded once. A product too large for float32 becomes blank.
/// If `weights` has voxels, they are a plane at z = 0 with a further factor for each pixel.
inline Kernel<void(const VoxelView& view, const Box& chunk, std::span<const double> factors,
                   const VoxelView& weights, const VoxelTarget& target)>
    scale_channels{"scale channels"};

}  // namespace teravox::kernel
