// Counts the work in a frame from its geometry alone, assuming that no samples are skipped.
#pragma once

#include "common/performance/machine.hpp"
#include "common/rendering/frame_plan.hpp"

namespace teravox {

CastTerms cast_work(const Lattice& lattice, const Box& part);
FinishTerms finish_work(const FramePlan& plan);

}  // namespace teravox
