// What a sample of the sky tells of the noise in some consecutive channels.
#pragma once

#include <cstdint>
#include <vector>

#include "common/statistics/noise_covariance.hpp"

namespace teravox {

/// The noise is measured twice. The *curvature* is v(x - step) - 2 v(x) + v(x + step), in which
/// extended emission nearly cancels, while the noise keeps its correlation between channels.
struct SampleNoise {
  NoiseCovariance of_values;
  NoiseCovariance of_curvature;
  /// This is the noise of the values over that of their curvature, or NaN if it is unknown.
  double smoothness = blank;
  /// This is 1 for a channel whose values are all equal, as those of a flagged one may be.
  std::vector<std::uint8_t> is_flat;
  /// This is the noise in the worst tenth of the sky, over that in the best tenth, or 1 if they are
  /// alike.
  double unevenness = 1;
};

/// The pixels are strips of `width` along x. If those are too short for the step, the values stand
/// in for the curvature.
SampleNoise measure_sample_noise(SampledSpectra sample, Index width, Index step);

/// This is the most memory that this takes for each voxel of the sample.
inline constexpr Index sample_noise_bytes = 24;

}  // namespace teravox
