// The kernels of isosurfaces.
#pragma once

#include <vector>

#include "common/surfaces/span_table.hpp"
#include "common/surfaces/surface.hpp"
#include "kernels/api/kernel.hpp"

namespace teravox::kernel {

/// Marching cubes within `bounds`, for the cells and edges that start in some pieces. A piece is no
/// larger than a brick, and the view holds a voxel around it. A cell with a blank corner is left
/// out.
inline Kernel<Surface(const VoxelView& view, const Box& bounds, const std::vector<Box>& pieces,
                      float level, bool wants_mesh)>
    march{"march"};

/// For each cell that starts in a box, writes its places in a SpanTable: a plane for each.
inline Kernel<void(const VoxelView& view, const Box& cells, LevelScale scale, float* places)>
    place_spans{"place spans"};

}  // namespace teravox::kernel
