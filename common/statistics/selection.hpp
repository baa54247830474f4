// The passes over the voxels that find medians and other quantiles, and their mergeable results.
#pragma once

#include <cmath>
#include <cstdint>

#include "common/base/host_device.hpp"

namespace teravox {

/// This is the standard deviation of Gaussian noise divided by its median absolute deviation.
inline constexpr double mad_to_sigma = 1.4826;

/// Says what to take quantiles of: a voxel's value, or its distance from a centre.
struct Measure {
  bool is_deviation = false;
  /// The centre is the sum of two floats, since a median can lie between neighbouring ones.
  float center = 0;
  float center_rest = 0;

  TERAVOX_HOST_DEVICE static Measure deviation_from(double center) {
    const auto nearest = static_cast<float>(center);
    return {true, nearest, static_cast<float>(center - nearest)};
  }

  /// A blank value gives a blank result.
  [[nodiscard]] TERAVOX_HOST_DEVICE float of(float value) const {
    return is_deviation ? fabsf((value - center) - center_rest) : value;
  }
};

/// A bracket is a closed interval that is expected to hold the wanted quantiles.
struct Bracket {
  float low = -infinity;
  float high = infinity;
};

/// Only values strictly inside a bracket are kept as candidates, so ties at its ends cost nothing.
struct BracketCounts {
  Index valid = 0;
  Index below = 0;        ///< value < low
  Index through_low = 0;  ///< value <= low
  Index inside = 0;       ///< low < value < high
  Index above = 0;        ///< value > high

  TERAVOX_HOST_DEVICE void merge(const BracketCounts& other) {
    valid += other.valid;
    below += other.below;
    through_low += other.through_low;
    inside += other.inside;
    above += other.above;
  }
  friend bool operator==(const BracketCounts&, const BracketCounts&) = default;
};

/// Returns an unsigned integer that sorts as the float does. Both zeros share one key.
TERAVOX_HOST_DEVICE inline std::uint32_t order_key(float value) {
  const auto bits = same_bits<std::uint32_t>(value + 0.0F);
  return (bits >> 31U) != 0 ? ~bits : bits | 0x80000000U;
}

TERAVOX_HOST_DEVICE inline float value_of_key(std::uint32_t key) {
  return same_bits<float>((key >> 31U) != 0 ? key & 0x7fffffffU : ~key);
}

/// One pass of radix selection counts the keys from `first` to `last`, in slots of 2^shift keys.
struct KeyRange {
  static constexpr int slots = 2048;

  std::uint32_t first = 0;
  std::uint32_t last = 0;
  std::uint32_t shift = 0;

  static KeyRange spanning(std::uint32_t first, std::uint32_t last) {
    KeyRange key_range{first, last, 0};
    while (((last - first) >> key_range.shift) >= slots) ++key_range.shift;
    return key_range;
  }

  [[nodiscard]] KeyRange narrowed_to(std::uint32_t slot) const {
    const std::uint32_t start = first + (slot << shift);
    return spanning(start, start + lesser(last - start, (1U << shift) - 1));
  }

  /// Returns -1 for a blank, and for a value whose key is outside the range.
  [[nodiscard]] TERAVOX_HOST_DEVICE int slot_of(float value) const {
    const std::uint32_t distance = order_key(value) - first;
    return is_blank(value) || distance > last - first ? -1 : static_cast<int>(distance >> shift);
  }
};

/// Torben's method guesses a double, so kernels compare with the floats on either side of it.
struct TorbenGuess {
  float at_or_below = 0;
  float at_or_above = 0;
};

/// Each client returns these five values for a guess.
struct TorbenCounts {
  Index less = 0;
  Index greater = 0;
  Index equal = 0;
  float max_less = -infinity;
  float min_greater = infinity;

  TERAVOX_HOST_DEVICE void merge(const TorbenCounts& other) {
    less += other.less;
    greater += other.greater;
    equal += other.equal;
    max_less = teravox::greater(max_less, other.max_less);
    min_greater = lesser(min_greater, other.min_greater);
  }
  friend bool operator==(const TorbenCounts&, const TorbenCounts&) = default;
};

}  // namespace teravox
