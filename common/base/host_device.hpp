// What code shared between the host and CUDA kernels needs from either side.
#pragma once

#include <cstdint>
#include <cstring>
#include <limits>

#ifdef __CUDACC__
#define TERAVOX_HOST_DEVICE __host__ __device__
#else
#define TERAVOX_HOST_DEVICE
#endif

namespace teravox {

using Index = std::int64_t;

inline constexpr float blank = std::numeric_limits<float>::quiet_NaN();
inline constexpr float infinity = std::numeric_limits<float>::infinity();

/// Loading turns every kind of blank into NaN, so this is the only test kernels need.
TERAVOX_HOST_DEVICE inline bool is_blank(float value) {
  return value != value;  // NOLINT(misc-redundant-expression)
}

/// These two keep `first` when `second` is NaN.
template <class T>
TERAVOX_HOST_DEVICE constexpr T lesser(T first, T second) {
  return second < first ? second : first;
}
template <class T>
TERAVOX_HOST_DEVICE constexpr T greater(T first, T second) {
  return second > first ? second : first;
}

template <class T>
TERAVOX_HOST_DEVICE constexpr T clamped(T value, T low, T high) {
  return lesser(high, greater(low, value));
}

template <class To, class From>
TERAVOX_HOST_DEVICE To same_bits(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), &from, sizeof to);
  return to;
}

/// These divide and round down or up, whatever the sign of `top`. `bottom` must be positive.
TERAVOX_HOST_DEVICE constexpr Index floor_div(Index top, Index bottom) {
  return top / bottom - (top % bottom < 0 ? 1 : 0);
}
TERAVOX_HOST_DEVICE constexpr Index ceil_div(Index top, Index bottom) {
  return -floor_div(-top, bottom);
}

/// This is the SplitMix64 finaliser, which gives reproducible noise without keeping any state.
TERAVOX_HOST_DEVICE constexpr std::uint64_t scrambled(std::uint64_t seed) {
  seed += 0x9e3779b97f4a7c15U;
  seed = (seed ^ (seed >> 30U)) * 0xbf58476d1ce4e5b9U;
  seed = (seed ^ (seed >> 27U)) * 0x94d049bb133111ebU;
  return seed ^ (seed >> 31U);
}

}  // namespace teravox
