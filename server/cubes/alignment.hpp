// Places one cube beside another, so that a step can read both at the same voxels.
#pragma once

#include "common/geometry/voxel_map.hpp"
#include "server/cubes/placed_cube.hpp"

namespace teravox {

/// Returns a placement of the input's voxels that `map` gives for a box of another cube.
std::shared_ptr<Placement> acquire_mapped(Job& job, const RequestedCube& input, const VoxelMap& map,
                                          const Box& box);

/// Sets a box of an allocated cube from the input. The rest of that cube is left as it is.
void copy_mapped(Job& job, const Placement& input, const VoxelMap& map, HoldingId target,
                 const Partition& partition, const Box& box);

/// Places the input's voxels on the clients that hold the same voxels of `other`. They are copied
/// only if the two cubes are not shared out alike already.
AlignedCube align(Job& job, const RequestedCube& input, const VoxelMap& map,
                  const PlacedCube& other);

}  // namespace teravox
