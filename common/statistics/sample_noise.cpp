#include "common/statistics/sample_noise.hpp"

#include <algorithm>
#include <cmath>

#include "common/statistics/sums.hpp"

namespace teravox {
namespace {

/// Blanks a channel that has only one value. Returns whether it did.
bool blank_if_flat(std::span<float> values) {
  float least = infinity;
  float most = -infinity;
  for (const float value : values) {
    least = lesser(least, value);
    most = greater(most, value);
  }
  if (least != most || std::ranges::count(values, least) < 2) return false;
  std::ranges::fill(values, blank);
  return true;
}

/// Zeros often pad a field. In rounded noise, they are about as common as the next values.
void blank_padding(std::span<float> values) {
  const Index zeros = std::ranges::count(values, 0.0F);
  if (zeros == 0) return;
  float next = infinity;
  for (const float value : values) next = value == 0 ? next : lesser(next, std::abs(value));
  if (zeros > 2 * (std::ranges::count(values, next) + std::ranges::count(values, -next)))
    std::ranges::replace(values, 0.0F, blank);
}

SampledSpectra curvature_of(const SampledSpectra& sample, Index width, Index step) {
  SampledSpectra curvature{sample.pixels / width * (width - 2 * step), sample.channels, {}};
  curvature.values.resize(curvature.pixels * curvature.channels);
  float* next = curvature.values.data();
  for (Index strip = 0; strip < std::ssize(sample.values); strip += width) {
    const float* const values = &sample.values[strip];
    for (Index x = step; x < width - step; ++x)
      *next++ = (values[x - step] - values[x]) + (values[x + step] - values[x]);
  }
  return curvature;
}

double unevenness_of(const SampledSpectra& residuals, const std::vector<double>& sigmas,
                     Index stretch) {
  std::vector<Sum> sizes(ceil_div(residuals.pixels, stretch));
  for (Index z = 0; z < residuals.channels; ++z) {
    const std::span<const float> values = residuals.channel(z);
    for (Index part = 0; part < std::ssize(sizes) && sigmas[z] > 0; ++part) {
      Sum sum;
      for (Index pixel = part * stretch; pixel < lesser(residuals.pixels, (part + 1) * stretch);
           ++pixel) {
        if (!is_blank(values[pixel])) sum.merge({std::abs(values[pixel]), 1});
      }
      sizes[part].merge({sum.total / sigmas[z], sum.count});
    }
  }
  std::vector<double> means;
  for (const Sum& size : sizes) {
    if (size.count >= 16 * stretch) means.push_back(size.mean());
  }
  return means.empty() ? 1 : quantile_of(means, 0.9) / quantile_of(means, 0.1);
}

}  // namespace

SampleNoise measure_sample_noise(SampledSpectra sample, Index width, Index step) {
  SampleNoise noise;
  for (Index z = 0; z < sample.channels; ++z) {
    noise.is_flat.push_back(blank_if_flat(sample.channel(z)) ? 1 : 0);
    blank_padding(sample.channel(z));
  }
  if (width > 2 * step) {
    const QuietSpectra curvature(curvature_of(sample, width, step));
    noise.of_curvature = measure_covariance(curvature);
    noise.unevenness = unevenness_of(curvature.residuals(curvature.most_terms()),
                                     noise.of_curvature.sigmas, greater<Index>(24, 8 * step));
  }
  const QuietSpectra values(std::move(sample));
  if (std::isnan(noise.of_curvature.precision)) {
    noise.of_values = noise.of_curvature = measure_covariance(values);
  } else {
    noise.of_values = measure_sigmas(values, noise.of_curvature.correlation);
  }
  return noise;
}

}  // namespace teravox
