// A layer to time the image kernels with.
#pragma once

#include <algorithm>

#include "common/rendering/layer.hpp"

namespace teravox {

inline Layer sample_layer() {
  Layer layer{SubFrame({RenderMode::colour, 0, std::vector<Range>(400, {0, 800})})};
  std::ranges::fill(layer.bundles.values(), 0.5F);
  return layer;
}

}  // namespace teravox
