// Has the clients render a frame, and gathers its cells.
#pragma once

#include <optional>

#include "common/steps/render.hpp"
#include "server/job.hpp"
#include "server/teams/placement.hpp"

namespace teravox {

struct CompositedFrame {
  Tile cells;
  Compositor compositor = Compositor::direct_send;
  double cast_seconds = 0;       ///< Of the slowest client.
  double composite_seconds = 0;  ///< All the rest, until the server has every cell.
  Index bytes_sent = 0;          ///< Between all ranks.
};

/// Without a compositor, the model chooses one.
CompositedFrame render_cells(Job& job, const Placement& cube, const FramePlan& plan,
                             const Shading& shading, HeldClip clip,
                             std::optional<Compositor> compositor);

}  // namespace teravox
