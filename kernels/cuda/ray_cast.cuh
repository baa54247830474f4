// Starts the ray kernel for one strip of a frame.
#pragma once

#include "kernels/api/rendering.hpp"
#include "kernels/cuda/workspace.cuh"

namespace teravox::gpu {

/// A sub-frame in a card's memory.
struct CardFrame {
  const FrameRow* layout;  ///< It has an entry for each of `rows`.
  float* values;
  Range rows;

  /// Returns an empty row if the index lies outside `rows`.
  [[nodiscard]] __device__ FrameRow row(Index index) const {
    return rows.contains(index) ? layout[index - rows.begin] : FrameRow{};
  }
};

/// Queues a cast of the rays that `layout` covers. `values` must have room for them all.
CardFrame start_rays(StripStream& strip, const RayCast& request, const FrameLayout& layout,
                     float* values);

}  // namespace teravox::gpu
