// Makes images of bundles from rays, and blends them.
#pragma once

#include <vector>

#include "common/host/thread_pool.hpp"
#include "common/rendering/frame_plan.hpp"
#include "common/rendering/partial_image.hpp"

namespace teravox {

/// Rays that `are_finished` will blend with no others, so none need be kept.
PartialImage bundle_rays(ThreadPool& pool, SubFrame rays, ScreenCellSize bundle, bool are_finished);

/// Images are given front to back. The bundles are blended, and the rough ones are then redone.
PartialImage blend_bundles(ThreadPool& pool, const std::vector<PartialImage>& images);

}  // namespace teravox
