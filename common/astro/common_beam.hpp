// The smallest beam to which several can all be smoothed.
#pragma once

#include <vector>

#include "common/astro/beam.hpp"

namespace teravox {

/// Says whether smoothing can turn `inner` into `outer`. Headers round beams, so it may fall short
/// by a hundredth of a percent.
bool encloses(const Beam& outer, const Beam& inner);

/// Returns the beam of least area that encloses all of these. There must be at least one.
Beam common_beam(const std::vector<Beam>& beams);

}  // namespace teravox
