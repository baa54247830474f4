// Has the clients render a frame, and gathers its screen cells.
#pragma once

#include <optional>

#include "common/steps/render.hpp"
#include "server/job.hpp"
#include "server/teams/placement.hpp"

namespace teravox {

struct CompositedFrame {
  Tile cells;
  Compositor compositor = Compositor::direct_send;
  double cast_seconds = 0;       ///< The time that the slowest client took to cast.
  double composite_seconds = 0;  ///< The remaining time until the server has every screen cell.
  Index bytes_sent = 0;          ///< The total that all ranks sent to each other.
};

/// If no compositor is given, the performance model chooses one.
CompositedFrame render_cells(Job& job, const Placement& cube, const FramePlan& plan,
                             const Shading& shading, HeldClip clip,
                             std::optional<Compositor> compositor);

}  // namespace teravox
