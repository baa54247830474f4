// Generators for the property tests.
#pragma once

#include <rapidcheck.h>

#include <cmath>

#include "common/geometry/camera.hpp"

namespace teravox {

/// Returns a random integer from `least` to `most`, with both included.
inline Index any(Index least, Index most) {
  return *rc::gen::resize(100, rc::gen::inRange(least, most + 1));
}
inline double any_real(double least, double most) {
  return std::lerp(least, most, static_cast<double>(any(0, 720)) / 720);
}

inline Box any_box(Index longest) {
  const Voxel corner{any(0, 9), any(0, 9), any(0, 9)};
  return {corner, corner + Voxel{any(1, longest), any(1, longest), any(1, longest)}};
}

inline Camera any_camera(const Box& box) {
  return {any_real(-360, 360),
          any_real(-90, 90),
          middle_of(box),
          static_cast<int>(any(1, 60)),
          static_cast<int>(any(1, 60)),
          std::exp2(any_real(-4, 3)),
          std::exp2(any_real(-4, 4))};
}

}  // namespace teravox
