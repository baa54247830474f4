// Groups rays into bundles, and blends the partial images that result.
#pragma once

#include <vector>

#include "common/host/thread_pool.hpp"
#include "common/rendering/frame_plan.hpp"
#include "common/rendering/partial_image.hpp"

namespace teravox {

/// If the rays `are_finished`, no blending follows, so rough bundles do not keep their rays.
PartialImage bundle_rays(ThreadPool& pool, SubFrame rays, ScreenCellSize bundle, bool are_finished);

/// Blends images that are given front to back. Rough bundles are then blended again, ray by ray.
PartialImage blend_bundles(ThreadPool& pool, const std::vector<PartialImage>& images);

}  // namespace teravox
