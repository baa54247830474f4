// Starts the ray kernel for one strip of a frame.
#pragma once

#include "kernels/api/rendering.hpp"
#include "kernels/cuda/workspace.cuh"

namespace teravox::gpu {

/// A sub-frame in a card's memory.
struct CardFrame {
  const FrameRow* layout;  ///< From the first of `rows` on.
  float* values;
  Range rows;

  /// Empty outside the rows.
  [[nodiscard]] __device__ FrameRow row(Index index) const {
    return rows.contains(index) ? layout[index - rows.begin] : FrameRow{};
  }
};

/// Queues the casting of the rays that `layout` covers into `values`, which must have room for
/// them.
CardFrame start_rays(StripStream& strip, const RayCast& request, const FrameLayout& layout,
                     float* values);

}  // namespace teravox::gpu
