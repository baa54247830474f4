// Resamples a frame's screen cells to pixels. Pictures are stored bottom row first.
#pragma once

#include <cstdint>

#include "common/host/thread_pool.hpp"
#include "common/rendering/colour_map.hpp"
#include "common/rendering/frame_plan.hpp"
#include "common/rendering/tile.hpp"

namespace teravox {

/// Returns a value for each pixel, which is blank where no sample counts. In a zoomed-out view, a
/// pixel takes the greatest of the screen cells that fall in it, so that no source fades.
RawVector<float> warp_maxima(ThreadPool& pool, const FramePlan& plan, const Tile& cells);

// These two functions write three bytes for each pixel.
void paint_maxima(ThreadPool& pool, const FramePlan& plan, const Tile& cells,
                  const Palette& palette, std::uint8_t* rgb);
void warp_colours(ThreadPool& pool, const FramePlan& plan, const Tile& cells, std::uint8_t* rgb);

}  // namespace teravox
