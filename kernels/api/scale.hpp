// The kernel that multiplies each channel by a factor of its own.
#pragma once

#include <span>

#include "kernels/api/kernel.hpp"
#include "kernels/api/voxel_view.hpp"

namespace teravox::kernel {

/// `factors` is on the host, and has one number for each channel of the chunk. Each product is made
/// in double precision and rounded once. One that float32 cannot hold becomes blank.
inline Kernel<void(const VoxelView& view, const Box& chunk, std::span<const double> factors,
                   const VoxelTarget& target)>
    scale_channels{"scale channels"};

}  // namespace teravox::kernel
