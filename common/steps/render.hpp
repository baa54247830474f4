// The clients render some rows of a frame's rays, and composite them.
#pragma once

#include "common/rendering/frame_plan.hpp"
#include "common/rendering/schedule.hpp"
#include "common/rendering/tile.hpp"
#include "common/rendering/transfer_function.hpp"
#include "common/steps/noise.hpp"
#include "common/steps/step.hpp"

namespace teravox {

/// Holds a packed PartialImage if the server is to blend, and finished screen cells otherwise.
struct RenderedPart {
  Bytes image;
  Tile cells;
  double cast_seconds = 0;
  Index bytes_to_peers = 0;
};

/// Each node buffer has this many slots. A frame keeps the same slot on every client until it ends.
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
