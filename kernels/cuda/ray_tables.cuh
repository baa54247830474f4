// What the host works out for the ray kernel, and copies to the card.
#pragma once

#include "kernels/cuda/ray_clipping.cuh"

namespace teravox::gpu {

/// One strip of a frame. Its pointers are to the card's memory.
struct StripScene {
  const FrameRow* layout;
  Scene scene;
  ColourRules colours;  ///< Set only for a frame in colour.
  Clip clip;            ///< Set only for a frame with a sigma clip.
};

/// The tables go into `buffer`, in one copy.
StripScene upload_scene(Buffer& buffer, const RayCast& request, const FrameLayout& layout);

}  // namespace teravox::gpu
