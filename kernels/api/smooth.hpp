// The kernel that smooths a box. Every back end adds in the same order: along z, then x, then y.
#pragma once

#include <atomic>
#include "common/statistics/smoothing.hpp"
#include "kernels/api/kernel.hpp"
#include "kernels/api/voxel_view.hpp"

namespace teravox::kernel {

/// The view must hold `smoothing.support(chunk)`. Cancelling may leave the result unfinished.
inline Kernel<void(const VoxelView& view, const Box& chunk, const Smoothing& smoothing,
                   const VoxelTarget& target, const std::atomic<bool>& cancelled)>
    smooth{"smooth"};

}  // namespace teravox::kernel
