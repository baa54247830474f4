#include "server/analysis/aperture_errors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/steps/aperture_errors.hpp"
#include "server/analysis/beam_correlation.hpp"
#include "server/teams/rounds.hpp"

namespace teravox {
namespace {

/// Holds the result of a PixelPairsStep for all the channels of an aperture.
struct AperturePairs {
  Index lags;
  std::vector<PairSum> sums;

  [[nodiscard]] const PairSum& at(Index channel, Index lag) const {
    return sums[channel * (lags + 1) + lag];
  }
};

/// Returns how far apart two voxels of a box can be and still be correlated.
Voxel correlated_rim(const std::vector<SkyCorrelation>& beams, Index lags, const Box& box) {
  Voxel rim{0, 0, lags};
  for (const SkyCorrelation& beam : beams) {
    for (const int axis : {x_axis, y_axis})
      rim[axis] = greater(rim[axis], lesser(beam.reach()[axis], box.shape()[axis] - 1));
  }
  return rim;
}

AperturePairs sum_aperture_pairs(Job& job, const PlacedCube& placed, const ErrorSource& source,
                                 const SummedAperture& summed, Index lags) {
  const Box box = placed.box;
  AperturePairs pairs{lags, std::vector<PairSum>(box.shape().z * (lags + 1))};
  if (summed.extent.empty()) return pairs;
  const std::vector<SkyCorrelation> beams = beam_correlations(placed.metadata, box.along(z_axis));
  const Voxel rim = correlated_rim(beams, lags, summed.extent);
  job.charge("the errors of this aperture",
             Index{8 * sizeof(float)} * (2 * rim.x + 1) * (2 * rim.y + 1) * (lags + 2),
             "check the size of the beam");
  const std::optional<AlignedCube> variance = source.variance_beside(job, placed);
  const BorrowingWork work{
      [&](int client) { return overlap(placed.cube->partition().owned(client), summed.extent); },
      [&](const Box& piece) {
        return overlap({piece.begin - Voxel{rim.x, rim.y, 0}, piece.end + rim}, summed.extent);
      },
      [&](const Box& places, Index most) { return cut_for_rim(places, rim, most); }};
  const auto step_for = [&](const Loans& loans, const Box& piece) {
    const Range channels = piece.along(z_axis);
    const auto first = beams.begin() + (piece.empty() ? 0 : channels.begin - box.begin.z);
    return PixelPairsStep{
        placed.cube_box(),     variance ? variance->id() : 0,    loans.wanted,        piece, rim,
        summed.aperture.spans, {first, first + channels.size()}, summed.scale.weights};
  };
  run_in_rounds(job, "finding the errors", placed.cube->lender(), work, step_for,
                [&](const Box& piece, const std::vector<PairSum>& sums) {
                  Index index = (piece.begin.z - box.begin.z) * (lags + 1);
                  for (const PairSum& sum : sums) pairs.sums[index++].merge(sum);
                });
  return pairs;
}

double error_of_integral(const SummedAperture& summed, const ChannelNoise& noise,
                         const AperturePairs& pairs) {
  std::vector<double> scales = summed.integral_factors;
  for (std::size_t channel = 0; channel < scales.size(); ++channel)
    scales[channel] *= scales[channel] != 0 ? noise.sigmas[channel] : 0;
  for (const Index channel : noise.flat_channels) scales[channel] = 0;
  double variance = 0;
  for (Index channel = 0; channel < std::ssize(scales); ++channel) {
    for (Index lag = 0; lag <= pairs.lags && channel + lag < std::ssize(scales); ++lag) {
      const double both = scales[channel] * scales[channel + lag];
      if (both == 0) continue;
      variance +=
          (lag == 0 ? 1 : 2 * noise.correlation[lag - 1]) * both * pairs.at(channel, lag).weighted;
    }
  }
  return std::sqrt(variance);
}

void warn_of_pixel_correlation(Job& job, const RequestedCube& requested) {
  if (has_beam_in_pixels(requested.metadata)) return check_noise_against_beam(job, requested);
  job.warn(fmt::format(
      "{} has no {}, so its pixels are taken as independent; if they are not, the aperture's "
      "errors are too small",
      requested.metadata.name, requested.metadata.beams.typical ? "sky coordinates" : "beam"));
}

}  // namespace

void add_aperture_errors(Job& job, const PlacedCube& placed, const ErrorSource& source,
                         const SummedAperture& summed, wire::SpectrumReply& reply) {
  const bool has_integral = !summed.integral_factors.empty();
  const ChannelNoise noise = source.channel_noise(job, placed, has_integral);
  if (placed.box.strides().z > 1) warn_of_pixel_correlation(job, placed);
  const AperturePairs pairs =
      sum_aperture_pairs(job, placed, source, summed, std::ssize(noise.correlation));
  Index unknown = 0;
  for (Index channel = 0; channel < std::ssize(summed.sums); ++channel) {
    const auto count = static_cast<double>(summed.sums[channel].plain.count);
    const PairSum& variance = pairs.at(channel, 0);
    const double sigma = count > 0 ? noise.sigmas[channel] : blank;
    reply.add_errors(sigma * std::sqrt(variance.plain) / count);
    if (!reply.flux_jy().empty())
      reply.add_flux_jy_errors(sigma * std::sqrt(variance.weighted) *
                               summed.scale.factors[channel]);
    if (count > 0 && std::isnan(sigma * variance.plain) &&
        !std::ranges::binary_search(noise.flat_channels, channel))
      ++unknown;
  }
  if (unknown > 0)
    job.warn(fmt::format("in {} channels the error is blank, because {}", unknown,
                         source.cause_of_blanks()));
  if (!has_integral) return;
  reply.set_flux_jy_kms_error(error_of_integral(summed, noise, pairs));
  reply.mutable_channel_correlation()->Add(noise.correlation.begin(), noise.correlation.end());
}

}  // namespace teravox
