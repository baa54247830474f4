// A partial image on which to time the image kernels.
#pragma once

#include <algorithm>

#include "common/rendering/partial_image.hpp"

namespace teravox {

inline PartialImage sample_image() {
  PartialImage image{SubFrame({RenderMode::colour, 0, std::vector<Range>(400, {0, 800})})};
  std::ranges::fill(image.bundles.values(), 0.5F);
  return image;
}

}  // namespace teravox
