#include "server/rendering/default_look.hpp"

#include <algorithm>
#include <cmath>

#include "common/statistics/selection.hpp"

namespace teravox {
namespace {

float middle_value(std::vector<float>& values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// About the greatest of this many independent Gaussian values, in sigma.
double expected_maximum(double count) {
  return count < 2 ? -0.6 : std::sqrt(2 * std::log(count)) - 0.55;
}

}  // namespace

Levels measure_levels(std::vector<float> sample, double min, double max) {
  if (min > max) return {};
  Levels levels{min, 0, min, max, min == max};
  if (sample.empty()) return levels;

  // Padding with zeros would pass for very quiet noise, so a common value is left out. If the rest
  // is nearly all on one side of it, it is the background of a cube without noise.
  const float common = middle_value(sample);
  if (std::ranges::count(sample, common) > std::ssize(sample) / 4) {
    std::erase(sample, common);
    const Index below =
        std::ranges::count_if(sample, [common](float value) { return value < common; });
    if (below <= std::ssize(sample) / 10) return {common, 0, min, max};
  }
  levels.center = middle_value(sample);
  const auto deviation = Measure::deviation_from(levels.center);
  for (float& value : sample) value = deviation.of(value);
  levels.sigma = mad_to_sigma * middle_value(sample);
  return levels;
}

Look default_look(const Levels& levels, Voxel shape, RenderMode mode) {
  // A maximum starts where the noise's own maxima do, which leaves a faint floor that shows the
  // cube's outline. Opacity starts higher, since it adds up along the ray.
  const double noise_peak = expected_maximum(static_cast<double>(shape.z));
  const double start = mode == RenderMode::maximum || shape.z == 1
                           ? noise_peak - 0.4
                           : std::max(2.0, noise_peak - 0.2);
  Look look{levels.center + start * levels.sigma, levels.max};
  // Values with no tail of outliers, such as a ramp, are shown whole.
  if (levels.max - look.low <= levels.sigma) look.low = levels.min;
  if (levels.sigma > 0) {
    const double contrast = (look.high - look.low) / levels.sigma;
    look.high = std::min(look.high, look.low + 2000 * levels.sigma);
    if (contrast > 8) look.stretch = contrast > 300 ? Stretch::log : Stretch::asinh;
  } else {
    look.stretch = Stretch::asinh;
  }
  if (look.high <= look.low) look.low = look.high - std::max(1.0, std::abs(look.high));
  return look;
}

Look clipped_look(double threshold, double peak, RenderMode mode) {
  // Starting a little lower keeps what just passes the clip from being black.
  const double low = std::max(threshold, -5.0) - (mode == RenderMode::maximum ? 1 : 0.5);
  const double contrast = std::clamp(peak - low, std::max(4.0, 1e-3 * low), std::max(2000.0, low));
  if (contrast <= 8) return {low, low + contrast};
  return {low, low + contrast, contrast > 300 ? Stretch::log : Stretch::asinh};
}

TransferFunction transfer_function_for(const Look& look, const ColourMap& colours, Voxel shape,
                                       double z_scale) {
  // Sources are a few voxels across in a cube of any size, so the brightest emission turns opaque
  // within a few of the thinnest voxels. An image has only the one to do it in.
  const double densest = shape.z == 1 ? 4 : std::min(0.9 / std::min(1.0, z_scale), 12.0);
  TransferFunction function;
  for (const double brightness : {0.0, 0.12, 0.3, 0.5, 0.75, 1.0}) {
    const double value = std::lerp(look.low, look.high, unstretched(look.stretch, brightness));
    const double optical_depth =
        densest * std::pow(brightness, look.stretch == Stretch::linear ? 1 : 2);
    function.push_back(
        {value, colours.at(0.25 + 0.75 * std::pow(brightness, 0.8)), -std::expm1(-optical_depth)});
  }
  return function;
}

}  // namespace teravox
