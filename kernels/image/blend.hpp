// Blends sub-frames on the host.
#pragma once

#include <vector>

#include "common/host/thread_pool.hpp"
#include "common/rendering/sub_frame.hpp"

namespace teravox {

/// Blends images that are given front to back. The result covers every ray that any of them does.
SubFrame blend_sub_frames(ThreadPool& pool, const std::vector<SubFrame>& images);

}  // namespace teravox
