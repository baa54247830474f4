// Makes layers of bundles from rays, and blends them.
#pragma once

#include <vector>

#include "common/host/thread_team.hpp"
#include "common/rendering/frame_plan.hpp"
#include "common/rendering/layer.hpp"

namespace teravox {

/// Rays that `are_finished` will blend with no others, so none need be kept.
Layer bundle_rays(ThreadTeam& team, SubFrame rays, CellSize bundle, bool are_finished);

/// Layers are given front to back. The bundles are blended, and the rough ones are then redone.
Layer blend_bundles(ThreadTeam& team, const std::vector<Layer>& layers);

}  // namespace teravox
