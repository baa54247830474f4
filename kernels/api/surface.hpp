// The kernels of isosurfaces.
#pragma once

#include <vector>

#include "common/surfaces/span_table.hpp"
#include "common/surfaces/surface.hpp"
#include "kernels/api/kernel.hpp"

namespace teravox::kernel {

/// Runs marching cubes within `bounds`, on the mesh cells and edges that start in the pieces. A
/// piece must be no larger than a brick, and the view must hold a rim of one voxel around it. A
/// mesh cell with a blank corner is left out.
inline Kernel<Surface(const VoxelView& view, const Box& bounds, const std::vector<Box>& pieces,
                      float level, bool wants_mesh)>
    march{"march"};

/// For each mesh cell that starts in `cells`, writes the places on `scale` that a SpanTable counts.
/// `places` gets one plane for each of the table's histograms.
inline Kernel<void(const VoxelView& view, const Box& cells, LevelScale scale, float* places)>
    place_spans{"place spans"};

}  // namespace teravox::kernel
