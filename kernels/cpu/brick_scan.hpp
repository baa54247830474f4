// Finds the visible boxes of bricks from their voxels.
#pragma once

#include <span>

#include "kernels/api/rendering.hpp"

namespace teravox::cpu {

/// Brings the cast's known boxes up to date for the bricks at these offsets. It is quickest if
/// they lie in one row of bricks.
void scan_bricks(const RayCast& cast, std::span<const Index> offsets);

}  // namespace teravox::cpu
