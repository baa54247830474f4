#include "common/statistics/sample_noise.hpp"

#include <algorithm>
#include <cmath>

#include "common/statistics/selection.hpp"
#include "common/statistics/sums.hpp"

namespace teravox {
namespace {

/// Noise that differs over the sky by less than this factor is taken as even.
constexpr double most_even_noise = 1.5;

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

/// Returns the root mean square of the values that are within 4 times it.
double clipped_rms_of(std::span<const float> values) {
  std::vector<double> sizes(values.size());
  std::ranges::transform(values, sizes.begin(), [](float value) { return std::abs(value); });
  const double limit = 4 * mad_to_sigma * quantile_of(sizes, 0.5);
  Sum squares;
  for (const double size : sizes) {
    if (size < limit) squares.merge({size * size, 1});
  }
  return std::sqrt(squares.mean());
}

/// Second differences along z are as smooth on the sky as the noise is, and hold little emission.
double smoothness_in(const SampledSpectra& quiet, Index width, Index step) {
  const Index planes = lesser<Index>(32, quiet.channels - 2);
  SampledSpectra plane{quiet.pixels, 1, std::vector<float>(quiet.pixels)};
  std::vector<double> ratios;
  for (Index index = 0; index < planes; ++index) {
    const float* const first = quiet.channel(index * (quiet.channels - 2) / planes).data();
    for (Index pixel = 0; pixel < quiet.pixels; ++pixel) {
      const float middle = first[quiet.pixels + pixel];
      plane.values[pixel] = (first[pixel] - middle) + (first[2 * quiet.pixels + pixel] - middle);
    }
    ratios.push_back(clipped_rms_of(plane.values) /
                     clipped_rms_of(curvature_of(plane, width, step).values));
  }
  return quantile_of(ratios, 0.4);
}

/// Returns each pixel's typical difference from its neighbours along both x and z, in which neither
/// a continuum nor extended emission is left. Each channel counts in units of its own typical one.
std::vector<double> roughness_of(const SampledSpectra& sample, Index width, Index pairs) {
  std::vector<std::vector<double>> sizes(sample.pixels);
  std::vector<double> plane(sample.pixels);
  for (Index pair = 0; pair < pairs; ++pair) {
    const Index z = pair * (sample.channels - 1) / pairs;
    const std::span<const float> first = sample.channel(z);
    const std::span<const float> second = sample.channel(z + 1);
    for (Index pixel = 0; pixel < sample.pixels; ++pixel) {
      const Index other = pixel % width == 0 ? pixel + 1 : pixel - 1;
      plane[pixel] = std::abs((first[pixel] - second[pixel]) - (first[other] - second[other]));
    }
    const double typical = quantile_of(plane, 0.5);
    for (Index pixel = 0; pixel < sample.pixels; ++pixel)
      sizes[pixel].push_back(plane[pixel] / typical);
  }
  for (Index pixel = 0; pixel < sample.pixels; ++pixel)
    plane[pixel] = quantile_of(std::move(sizes[pixel]), 0.5);
  return plane;
}

/// Where the noise differs much over the sky, clipping would take the noisy parts for emission.
/// This scales all parts to the typical noise, and returns how much they differed.
double even_out(SampledSpectra& sample, Index width, Index step) {
  const Index pairs = lesser<Index>(24, sample.channels - 1);
  // Fewer values than this would differ by chance.
  const Index reach = 150 * step / greater<Index>(1, pairs);
  if (pairs == 0 || width < 3 * reach) return 1;
  const std::vector<double> roughness = roughness_of(sample, width, pairs);
  std::vector<double> levels(sample.pixels, blank);
  for (Index pixel = 0; pixel < sample.pixels; ++pixel) {
    const Index first =
        pixel - pixel % width + clamped<Index>(pixel % width - reach, 0, width - 2 * reach - 1);
    Sum near;
    for (Index other = first; other <= first + 2 * reach; ++other) {
      if (roughness[other] > 0) near.merge({roughness[other], 1});
    }
    if (near.count > reach) levels[pixel] = near.mean();
  }
  const double unevenness = quantile_of(levels, 0.9) / quantile_of(levels, 0.1);
  if (!(unevenness > most_even_noise)) return 1;
  const double typical = quantile_of(levels, 0.5);
  for (Index z = 0; z < sample.channels; ++z) {
    std::ranges::transform(
        sample.channel(z), levels, sample.channel(z).begin(),
        [&](float value, double level) { return static_cast<float>(value * typical / level); });
  }
  return unevenness;
}

/// Differences favour any white part of the noise, such as rounding, and so can make it seem too
/// rough. Emission comes and goes, so a smoothness that the channels share is the noise's own.
double least_smoothness(const SampleNoise& noise) {
  std::vector<double> all = noise.of_values.sigmas;
  std::ranges::transform(all, noise.of_curvature.sigmas, all.begin(), std::divides());
  const double low = quantile_of(all, 0.1);
  const bool is_shared = quantile_of(all, 0.7) < low * (1.01 + 3 * noise.of_values.precision);
  return is_shared ? quantile_of(all, 0.4) : low / 1.07;
}

void measure_curvature(const QuietSpectra& values, Index width, Index step, SampleNoise& noise) {
  const SampledSpectra quiet = values.residuals(0);
  const QuietSpectra curvature(curvature_of(quiet, width, step));
  // A curvature needs three quiet voxels, which a sky that is crowded with lines seldom has.
  const auto is_scarce = [&](Range channels) {
    return curvature.quiet_fraction(channels) < values.quiet_fraction(channels) / 4;
  };
  if (is_scarce({0, quiet.channels})) return;
  noise.of_curvature = measure_covariance(curvature);
  noise.of_curvature.sigmas = measure_sigmas(curvature, noise.of_curvature.correlation).sigmas;
  for (Index z = 0; z < quiet.channels; ++z) {
    if (is_scarce({z, z + 1})) noise.of_curvature.sigmas[z] = blank;
  }
  noise.smoothness = smoothness_in(quiet, width, step);
}

}  // namespace

SampleNoise measure_sample_noise(SampledSpectra sample, Index width, Index step) {
  SampleNoise noise;
  for (Index z = 0; z < sample.channels; ++z) {
    noise.is_flat.push_back(blank_if_flat(sample.channel(z)) ? 1 : 0);
    blank_padding(sample.channel(z));
  }
  noise.unevenness = even_out(sample, width, step);
  const QuietSpectra values(std::move(sample));
  if (width > 2 * step) measure_curvature(values, width, step, noise);
  if (std::isnan(noise.of_curvature.precision)) {
    noise.of_values = noise.of_curvature = measure_covariance(values);
    noise.smoothness = blank;
    return noise;
  }
  noise.of_values = measure_sigmas(values, noise.of_curvature.correlation);
  noise.smoothness = std::fmax(noise.smoothness, least_smoothness(noise));
  return noise;
}

}  // namespace teravox
