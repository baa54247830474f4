// Lines one cube up with another, so that a step can read both at the same voxels.
#pragma once

#include "server/cubes/placed_cube.hpp"

namespace teravox {

/// Returns what must be added to the input's voxel coordinates to give the other cube's. Two parts
/// of one grid line up where they lie, and two other cubes of one shape line up corner to corner.
/// Returns nothing for cubes that are neither.
std::optional<Voxel> shift_between(const CubeMetadata& input, const CubeMetadata& other);

/// Places the input's voxels on the clients that hold the same voxels of `other`. They are copied
/// only if the two cubes are not shared out alike already.
AlignedCube align(Job& job, const RequestedCube& input, Voxel shift, const PlacedCube& other);

}  // namespace teravox
