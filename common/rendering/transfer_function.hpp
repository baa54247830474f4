// Transfer functions: as users give them, and as the ray casters evaluate them.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include "common/base/host_device.hpp"

namespace teravox {

enum class RenderMode : std::uint8_t { maximum, colour };

struct TransferPoint {
  double value = 0;
  std::array<double, 3> colour{};
  double opacity = 0;  ///< This is the opacity of a path one sky voxel long.
};

/// The function is linear between its points and constant beyond them. Two points with one value
/// make a step, and that value itself takes the second point's colour and opacity.
using TransferFunction = std::vector<TransferPoint>;

TransferPoint point_at(const TransferFunction& function, double value);

inline constexpr std::size_t max_transfer_points = 4096;

struct Rgba {
  float red = 0;
  float green = 0;
  float blue = 0;
  float opacity = 0;
};

/// A ramp is a linear piece: base + clamp((value - start) * inverse_width, 0, 1) * rise.
struct Ramp {
  float start = 0;
  float inverse_width = 0;
  Rgba base;
  Rgba rise;
};

/// Returns the last ramp that starts at or below a value, or else the first.
TERAVOX_HOST_DEVICE inline int ramp_holding(float value, const Ramp* ramps, int count) {
  int first = 0;
  for (int size = count; size > 1; size -= size / 2) {
    if (value >= ramps[first + size / 2].start) first += size / 2;
  }
  return first;
}

/// The values in this open interval are not transparent.
struct VisibleValues {
  float after = 0;
  float before = 0;
};

/// Says whether any value from `min` to `max` lies in one of the intervals, which must ascend.
TERAVOX_HOST_DEVICE inline bool any_visible(float min, float max, const VisibleValues* visible,
                                            int count) {
  for (int index = 0; index < count && max > visible[index].after; ++index) {
    if (min < visible[index].before) return true;
  }
  return false;
}

/// Computes the opacity of one step along a ray, 1 - (1 - opacity)^step_length.
struct StepOpacity {
  static constexpr int terms = 5;

  float step_length = 1;
  /// Up to this opacity, opacity * polynomial(opacity) is right to 2 parts in 10,000.
  float polynomial_limit = 0;
  float polynomial[terms]{};  // NOLINT(*-avoid-c-arrays): device code cannot index std::array

  [[nodiscard]] TERAVOX_HOST_DEVICE float of(float opacity) const {
    if (opacity > polynomial_limit) return -expm1f(step_length * log1pf(-lesser(opacity, 1.0F)));
    return by_polynomial(opacity);
  }
  [[nodiscard]] TERAVOX_HOST_DEVICE float by_polynomial(float opacity) const {
    float sum = polynomial[terms - 1];
    for (int term = terms - 2; term >= 0; --term) sum = fmaf(sum, opacity, polynomial[term]);
    return sum * opacity;
  }
};

/// A ray ends once less light than this gets through.
inline constexpr float least_transmittance = 1.0F / 1024;

/// Tells a ray caster what to do with its samples. In maximum mode, only `mode` is used.
struct Shading {
  RenderMode mode = RenderMode::maximum;
  std::vector<Ramp> ramps;
  std::vector<VisibleValues> visible;
  StepOpacity step_opacity;
};

/// Throws, naming the point by its number from 1, unless all its fields are in range.
void check_transfer_point(const TransferPoint& point, std::size_t number);
/// Checks each point, and that they ascend.
void check_transfer_function(const TransferFunction& function);

Shading colour_shading(const TransferFunction& function, float step_length);

}  // namespace teravox
