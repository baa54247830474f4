// Thrust's sort has its own file, because it compiles slowly and spills registers on some cards.
#pragma once

#include "kernels/portable/backend.cuh"

namespace teravox::TERAVOX_BACKEND {

/// Sorts the keys stably, and moves each value with its key.
void sort_by_key(Resources& resources, std::uint32_t* keys, std::uint32_t* values, Index count);

}  // namespace teravox::TERAVOX_BACKEND
