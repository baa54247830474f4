// Casts the maxima of rays along x that are a voxel apart, as they are when a view is zoomed out.
// A maximum takes its samples in any order, so the voxels are read in long runs, just as they lie.
#pragma once

#include "common/host/thread_pool.hpp"
#include "kernels/api/rendering.hpp"

namespace teravox::cpu {

[[nodiscard]] bool suits_maxima_along_x(const RayCast& cast);
void cast_maxima_along_x(ThreadPool& pool, const RayCast& cast, SubFrame& frame);

}  // namespace teravox::cpu
