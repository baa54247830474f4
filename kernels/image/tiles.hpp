// Reduces finished rays to screen cells, and gathers the tiles of a frame.
#pragma once

#include "common/host/thread_pool.hpp"
#include "common/rendering/frame_plan.hpp"
#include "common/rendering/sub_frame.hpp"
#include "common/rendering/tile.hpp"

namespace teravox {

/// Each screen cell takes the maximum of its rays, or their mean colour. The rays, or bundles of
/// them, must have passed through the whole cube.
Tile reduce_to_screen_cells(ThreadPool& pool, const SubFrame& rays, ScreenCellSize cell);

/// Returns a tile that has every screen cell of a frame, all of them empty.
Tile empty_frame(const FramePlan& plan, RenderMode mode);

void add_tile(ThreadPool& pool, Tile& frame, const Tile& tile);

}  // namespace teravox
