// The words in which kernels/lanewise/ is written, for a GPU, where each thread is one lane.
#pragma once

#include <cmath>

#include "kernels/cuda/launch.cuh"

#define TERAVOX_LANEWISE __device__ __forceinline__
#define TERAVOX_LANES_BEGIN namespace teravox::gpu::lanewise {
#define TERAVOX_LANES_END }

TERAVOX_LANES_BEGIN

using Floats = float;
using Doubles = double;
using Mask = bool;

template <class Real>
TERAVOX_LANEWISE Real splat(double value) {
  return static_cast<Real>(value);
}
TERAVOX_LANEWISE float all(float value) { return value; }
TERAVOX_LANEWISE float load(const float* value) { return *value; }
template <class Real>
TERAVOX_LANEWISE Real load_as(const float* value) {
  return *value;
}
template <class Real>
TERAVOX_LANEWISE void store(Real value, float* place) {
  *place = static_cast<float>(value);
}
TERAVOX_LANEWISE float gather(const float* first, float column, float row, int pitch) {
  return __ldg(first + (static_cast<int>(row) * pitch + static_cast<int>(column)));
}

template <class Real>
TERAVOX_LANEWISE bool not_blank(Real value) {
  return !std::isnan(value);
}
TERAVOX_LANEWISE bool any(bool mask) { return mask; }
TERAVOX_LANEWISE float greatest_lane(float value) { return value; }
template <class Real>
TERAVOX_LANEWISE Real choose(bool mask, Real yes, Real no) {
  return mask ? yes : no;
}
template <class Real>
TERAVOX_LANEWISE Real or_zero(bool mask, Real yes) {
  return mask ? yes : 0;
}
TERAVOX_LANEWISE bool both(bool a, bool b) { return a && b; }
TERAVOX_LANEWISE bool either(bool a, bool b) { return a || b; }
TERAVOX_LANEWISE bool negated(bool mask) { return !mask; }

template <class Real>
TERAVOX_LANEWISE Real mul_add(Real a, Real b, Real c) {
  return std::fma(a, b, c);
}
template <class Real>
TERAVOX_LANEWISE Real magnitude(Real value) {
  return std::fabs(value);
}
TERAVOX_LANEWISE float keep_max(float kept, float other) { return greater(kept, other); }
TERAVOX_LANEWISE float keep_min(float kept, float other) { return lesser(kept, other); }
TERAVOX_LANEWISE float rounded_down(float value) { return floorf(value); }
TERAVOX_LANEWISE float root(float value) { return sqrtf(value); }
TERAVOX_LANEWISE float two_to(float power) { return exp2f(power); }

TERAVOX_LANES_END
