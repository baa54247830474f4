// Blends sub-frames on the host.
#pragma once

#include <vector>

#include "common/host/thread_team.hpp"
#include "common/rendering/sub_frame.hpp"

namespace teravox {

/// Layers are given front to back. The result covers every ray that any of them does.
SubFrame blend_layers(ThreadTeam& team, const std::vector<SubFrame>& layers);

}  // namespace teravox
