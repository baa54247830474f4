// Plans a fast frame, whose cost is bounded whatever the size of the cube.
#pragma once

#include "common/geometry/coarsening.hpp"
#include "common/rendering/frame_plan.hpp"

namespace teravox {

struct FastPlan {
  enum class Kind : std::uint8_t {
    exact,    ///< The exact frame is quick enough.
    thinned,  ///< The voxels themselves are sampled, but only once each.
    reduced,  ///< The reduced copy is sampled.
  };
  Kind kind;
  FramePlan frame;
};

/// Bounds the work of a frame that is drawn from the voxels themselves.
struct FastBudget {
  Index samples = large_cube_voxels;
  Index voxels = large_cube_voxels;
};

/// Takes the first kind that keeps within the budget.
FastPlan plan_fast_frame(const Camera& camera, const Box& box, const Coarsening& coarsening,
                         FastBudget budget, Index preview = 1);

}  // namespace teravox
