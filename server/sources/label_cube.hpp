// Turns labelled runs into a mask, and a mask into labelled runs.
#pragma once

#include "common/sources/runs.hpp"
#include "server/cubes/cube_builder.hpp"

namespace teravox {

/// A mask is held as float32, which has every whole number below this.
inline constexpr Index label_limit = Index{1} << 24;

/// Sends the mask or keeps it, as the builder is to. One that is only sent is never held whole.
void make_mask(Job& job, const RequestedCube& requested, const RunSet& runs, CubeBuilder& mask);

/// Returns the runs of a cube's mask. Throws if a label is not a whole number within the limit.
RunSet runs_of_mask(Job& job, const PlacedCube& placed);

}  // namespace teravox
