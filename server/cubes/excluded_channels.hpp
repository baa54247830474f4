// The channels that --exclude leaves.
#pragma once

#include <vector>

#include "server/cubes/placed_cube.hpp"

namespace teravox {

/// Says for each channel of the box whether it is in none of the ranges. Throws if a range misses
/// the whole cube.
std::vector<std::uint8_t> channels_outside(
    Job& job, const RequestedCube& requested,
    const google::protobuf::RepeatedPtrField<wire::Bounds>& excluded);

}  // namespace teravox
