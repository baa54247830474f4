// Reduces finished rays to cells, and gathers the tiles of a frame.
#pragma once

#include "common/host/thread_pool.hpp"
#include "common/rendering/frame_plan.hpp"
#include "common/rendering/sub_frame.hpp"
#include "common/rendering/tile.hpp"

namespace teravox {

/// A cell takes the maximum of its rays, or their mean colour. The rays, or bundles of them, must
/// have been through the whole cube.
Tile reduce_to_screen_cells(ThreadPool& pool, const SubFrame& rays, ScreenCellSize cell);

/// Every cell of a frame, with nothing in it yet.
Tile empty_frame(const FramePlan& plan, RenderMode mode);

void add_tile(ThreadPool& pool, Tile& frame, const Tile& tile);

}  // namespace teravox
