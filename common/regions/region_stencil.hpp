// Turns a region into the voxels that it selects.
#pragma once

#include "common/regions/projection.hpp"

namespace teravox {

/// This bounds the rows of all shapes. Those of a shape count once for each layer that it lies in.
inline constexpr Index most_region_rows = 8'000'000;

/// Returns the voxels of the target's box that the shapes leave selected, when each in turn adds or
/// takes away its own. If none adds, all voxels start selected. Throws if no shape has an area.
Stencil stencil_of(const Region& region, const RegionTarget& target);

}  // namespace teravox
