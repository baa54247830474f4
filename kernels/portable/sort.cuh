// Thrust's sort, which has a file of its own because it is slow to compile and spills on some
// cards.
#pragma once

#include "kernels/portable/backend.cuh"

namespace teravox::TERAVOX_BACKEND {

/// Stable. The values move with their keys.
void sort_by_key(Resources& resources, std::uint32_t* keys, std::uint32_t* values, Index count);

}  // namespace teravox::TERAVOX_BACKEND
