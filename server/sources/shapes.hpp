// The noise around each source, the ellipse of its moment 0, and the direction in which it turns.
#pragma once

#include "server/sources/measurement.hpp"

namespace teravox {

/// A run's label is its source's place in the list, counted from 1.
void measure_shapes(Job& job, const PlacedCube& placed, const RunSet& runs,
                    std::vector<Source>& sources);

}  // namespace teravox
