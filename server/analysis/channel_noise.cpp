#include "server/analysis/channel_noise.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "server/analysis/beam_correlation.hpp"
#include "server/analysis/noise_sampling.hpp"

namespace teravox {
namespace {

using NoiseBlock = SampledNoise::Block;

/// Returns SampleNoise::smoothness for noise that is correlated as a beam is.
double smoothness_of(const SkyCorrelation& beam, Index step) {
  return 1 / std::sqrt(6 - 8 * beam.at(step, 0) + 2 * beam.at(2 * step, 0));
}

/// Where extended emission has raised a channel's sigma, the curvature gives it instead.
std::vector<double> sigmas_in(const NoiseBlock& block, const CubeMetadata& cube, Index step) {
  const SampleNoise& noise = block.noise;
  std::vector<double> of_beams(static_cast<std::size_t>(block.channels.size()));
  std::ranges::transform(beam_correlations(cube, block.channels), of_beams.begin(),
                         [step](const SkyCorrelation& beam) { return smoothness_of(beam, step); });
  const double usual = quantile_of(of_beams, 0.4);
  const double by_chance =
      1.01 + 2.5 * greater(noise.of_values.precision, noise.of_curvature.precision);
  std::vector<double> sigmas = noise.of_values.sigmas;
  for (std::size_t index = 0; index < sigmas.size(); ++index) {
    const double implied =
        noise.of_curvature.sigmas[index] * noise.smoothness * greater(1.0, of_beams[index] / usual);
    if (std::isnan(sigmas[index]) || sigmas[index] > implied * by_chance) sigmas[index] = implied;
  }
  return sigmas;
}

template <class Figure>
double median_of_blocks(const SampledNoise& sampled, Figure figure) {
  std::vector<double> figures;
  figures.reserve(sampled.blocks.size());
  for (const NoiseBlock& block : sampled.blocks) figures.push_back(figure(block));
  return quantile_of(figures, 0.5);
}

std::vector<double> correlation_in(Job& job, const RequestedCube& requested,
                                   const SampledNoise& sampled) {
  const Range channels = requested.box.along(z_axis);
  if (channels.size() == 1) return {};
  std::vector<double> correlation;
  double measured = 0;
  for (const auto& [block, noise] : sampled.blocks) {
    const NoiseCovariance& found = noise.of_curvature;
    if (std::isnan(found.precision)) continue;
    const auto weight = static_cast<double>(overlap(block, channels).size());
    measured += weight;
    correlation.resize(greater(correlation.size(), found.correlation.size()));
    for (std::size_t lag = 0; lag < found.correlation.size(); ++lag)
      correlation[lag] += weight * found.correlation[lag];
    if (!found.dies_out)
      job.warn(
          "the noise is correlated over more channels than can be measured, as a baseline's ripple "
          "would make it; errors that span many channels may be too small");
  }
  if (measured == 0)
    job.warn(requested.metadata.name +
             " has too few pixels with noise to measure the correlation between channels, so they "
             "are taken as independent");
  for (double& value : correlation)
    value = std::abs(value) < least_correlation * measured ? 0 : value / measured;
  correlation.resize(lesser(std::ssize(correlation), channels.size() - 1));
  while (!correlation.empty() && correlation.back() == 0) correlation.pop_back();
  return correlation;
}

void warn_of_doubtful_sigmas(Job& job, const SampledNoise& sampled, Index smooth_channels) {
  const double precision = median_of_blocks(
      sampled, [](const NoiseBlock& block) { return block.noise.of_values.precision; });
  if (precision > 0.08)
    job.warn(fmt::format(
        "the sky is so small that each channel's noise is known only to about {:.0f}%; give "
        "--sigma if you know it",
        100 * precision));
  const double unevenness =
      median_of_blocks(sampled, [](const NoiseBlock& block) { return block.noise.unevenness; });
  if (unevenness > 1)
    job.warn(fmt::format(
        "the noise differs over the sky by a factor of {:.1f} or more, and each channel's typical "
        "noise is used for all its pixels",
        unevenness));
  if (smooth_channels > 0)
    job.warn(fmt::format(
        "{} of the channels have extended structure, which is taken as emission and not as noise",
        smooth_channels));
}

}  // namespace

ChannelNoise measure_channel_noise(Job& job, const RequestedCube& requested) {
  const std::shared_ptr<const SampledNoise> sampled = sample_noise(job, requested);
  ChannelNoise noise{{}, correlation_in(job, requested, *sampled)};
  Index smooth_channels = 0;
  for (const NoiseBlock& block : sampled->blocks) {
    const std::vector<double> sigmas = sigmas_in(block, requested.metadata, sampled->step);
    const Range wanted = overlap(block.channels, requested.box.along(z_axis));
    for (Index z = wanted.begin; z < wanted.end; ++z) {
      const Index index = z - block.channels.begin;
      if (block.noise.is_flat[index] != 0) noise.flat_channels.push_back(std::ssize(noise.sigmas));
      noise.sigmas.push_back(sigmas[index] > 0 ? sigmas[index] : blank);
      if (block.noise.of_values.sigmas[index] > 1.3 * sigmas[index]) ++smooth_channels;
    }
  }
  warn_of_doubtful_sigmas(job, *sampled, smooth_channels);
  if (requested.metadata.box.shape().z < channels_per_baseline_term)
    job.warn(requested.metadata.name +
             " has too few channels to tell a continuum or emission that fills the sky from noise, "
             "so its noise may be overestimated");
  return noise;
}

std::vector<double> measure_channel_correlation(Job& job, const RequestedCube& requested) {
  if (requested.box.shape().z == 1) return {};
  return correlation_in(job, requested, *sample_noise(job, requested));
}

void check_noise_against_beam(Job& job, const RequestedCube& requested) {
  const std::shared_ptr<const SampledNoise> sampled = sample_noise(job, requested);
  const double ratio = median_of_blocks(*sampled, [&](const NoiseBlock& block) {
    const std::vector<SkyCorrelation> beams = beam_correlations(requested.metadata, block.channels);
    return block.noise.smoothness / smoothness_of(beams[beams.size() / 2], sampled->step);
  });
  if (ratio > 1.2)
    job.warn(
        "the noise is correlated over more pixels than the beam accounts for, so the aperture's "
        "errors may be too small");
  if (ratio < 1 / 1.2)
    job.warn(
        "the noise is correlated over fewer pixels than the beam covers, so the aperture's errors "
        "may be too large");
}

}  // namespace teravox
