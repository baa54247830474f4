// Casts previews along x. Their rays are so far apart that gathering is faster than transposing.
#pragma once

#include "kernels/api/rendering.hpp"

namespace teravox::cpu {

void cast_sparse_rays(const RayCast& cast, Range band, SubFrame& frame);

}  // namespace teravox::cpu
