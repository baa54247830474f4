// The step that moves particles through a client's part of a flow.
#pragma once

#include "common/base/raw_vector.hpp"
#include "common/geometry/particle.hpp"
#include "common/steps/step.hpp"

namespace teravox {

struct TraceStep {
  static constexpr const char* name = "trace";

  struct Result {
    /// Those that are still moving need another client, or only another turn.
    std::vector<Particle> particles;
    struct Run {
      std::int32_t line;
      std::int32_t points;
    };
    std::vector<Run> runs;  ///< These say whose the points are. A line's runs are in order.
    RawVector<LinePoint> points;
  };

  /// These are the velocities along x, y and z, and for an unsteady flow those of the next step.
  /// All are shared out alike.
  std::vector<HoldingId> components;
  Box box;
  HoldingId bricks = 0;  ///< A client keeps what it reads of a streamed flow under this id.
  TraceRule rule;
  bool records_points = false;
  std::vector<Particle> particles = {};
};

}  // namespace teravox
