// What the host works out for the ray kernel, and copies to the card.
#pragma once

#include "kernels/cuda/ray_clipping.cuh"

namespace teravox::gpu {

/// Describes one strip of a frame. Its pointers refer to the card's memory.
struct StripScene {
  const FrameRow* layout;
  Scene scene;
  ColourRules colours;  ///< This is set only for a frame in colour.
  Clip clip;            ///< This is set only for a frame with a sigma clip.
};

/// Uploads all the tables to `buffer` in one copy.
StripScene upload_scene(Buffer& buffer, const RayCast& request, const FrameLayout& layout);

}  // namespace teravox::gpu
