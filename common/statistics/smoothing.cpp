#include "common/statistics/smoothing.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace teravox {

Smoothing Smoothing::for_box(const Box& box) const {
  if (box.empty()) return {};
  const Range channels = support(box).along(z_axis);
  const auto cut = [&](const std::vector<float>& gains) {
    return std::vector<float>(gains.begin() + (channels.begin - first_channel),
                              gains.begin() + (channels.end - first_channel));
  };
  return {bounds,           x_weights,         y_weights, z_reach,  channels.begin,
          cut(input_gains), cut(output_gains), zeros,     z_weights};
}

float Smoothing::padding_weight() const {
  if (zeros != Zeros::beyond_bounds) return 0;
  return z_weights.empty()
             ? 1
             : static_cast<float>(std::accumulate(z_weights.begin(), z_weights.end(), 0.0));
}

std::vector<float> gaussian_weights(double fwhm_pixels, Index axis_length) {
  const double sigma = fwhm_pixels / fwhm_per_sigma;
  const auto reach =
      static_cast<Index>(std::min(4 * sigma + 0.5, static_cast<double>(axis_length - 1)));
  if (reach == 0) return {1};
  const auto height = [&](Index offset) {
    return std::exp(-0.5 * std::pow(static_cast<double>(offset) / sigma, 2));
  };
  double total = 0;
  for (Index offset = -reach; offset <= reach; ++offset) total += height(offset);
  std::vector<float> weights;
  for (Index offset = -reach; offset <= reach; ++offset)
    weights.push_back(static_cast<float>(height(offset) / total));
  return weights;
}

std::vector<float> folded_weights(const std::vector<float>& weights, Index axis_length) {
  const Index excess = std::ssize(weights) / 2 - axis_length;
  if (excess <= 0) return weights;
  std::vector<float> folded(weights.begin() + excess, weights.end() - excess);
  folded.front() +=
      static_cast<float>(std::accumulate(weights.begin(), weights.begin() + excess, 0.0));
  folded.back() += static_cast<float>(std::accumulate(weights.end() - excess, weights.end(), 0.0));
  return folded;
}

}  // namespace teravox
