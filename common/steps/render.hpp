// The clients render some rows of a frame's rays, and composite them.
#pragma once

#include "common/rendering/frame_plan.hpp"
#include "common/rendering/schedule.hpp"
#include "common/rendering/tile.hpp"
#include "common/rendering/transfer_function.hpp"
#include "common/steps/noise.hpp"
#include "common/steps/step.hpp"

namespace teravox {

/// A packed Layer if the server is to blend, else finished cells.
struct RenderedPart {
  Bytes image;
  Tile cells;
  double cast_seconds = 0;
  Index bytes_to_peers = 0;
};

/// Each client's window has this many slots. A frame has the same one on all until it has ended.
inline constexpr int buffer_slots = 2;
inline constexpr int no_buffer_slot = -1;

struct RenderStep {
  static constexpr const char* name = "render";
  using Result = RenderedPart;

  HoldingId cube = 0;
  FramePlan plan;
  Range rows;
  Compositor compositor = Compositor::direct_send;
  int buffer_slot = no_buffer_slot;
  Shading shading;
  HeldClip clip;
};

}  // namespace teravox
