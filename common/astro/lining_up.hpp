// Finds how the voxels of two cubes line up, from their world coordinates.
#pragma once

#include <optional>
#include <string>

#include "common/astro/cube_metadata.hpp"
#include "common/geometry/voxel_map.hpp"

namespace teravox {

struct LiningUp {
  std::optional<VoxelMap> map;
  std::string obstacle = {};  ///< If there is no map, this says why, as in "its channels differ".
};

/// The source may be shifted, reversed, larger or smaller, and its one channel may serve for all.
/// Voxels must agree to a twentieth. An axis for which either cube has no coordinates must be
/// equally long in both.
LiningUp line_up(const CubeMetadata& source, const CubeMetadata& target);

/// Ignores coordinates. Two parts of one grid line up where they lie, and two other cubes of one
/// shape line up corner to corner.
std::optional<VoxelMap> line_up_by_index(const CubeMetadata& source, const CubeMetadata& target);

}  // namespace teravox
