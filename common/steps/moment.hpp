// The steps behind moment maps.
#pragma once

#include <vector>

#include "common/statistics/sky_peaks.hpp"
#include "common/statistics/sums.hpp"
#include "common/steps/noise.hpp"
#include "common/steps/voxels.hpp"

namespace teravox {

struct CollapseStep {
  static constexpr const char* name = "collapse";
  using Result = SkySums;

  CubeBox input;
  float above = -infinity;
  HeldClip clip;
  int terms = 0;
  std::vector<double> weights;  ///< There are `terms` weights for each channel of the box.
};

struct FindPeaksStep {
  static constexpr const char* name = "find peaks";
  using Result = SkyPeaks;

  CollapseStep voxels;  ///< This says which voxels count. It has no terms.
};

/// Describes the noise of the voxels of a step's box.
struct VoxelNoise {
  std::vector<double> sigmas;       ///< There is one for each channel.
  HoldingId variance = 0;           ///< Unless it is 0, this aligned cube replaces the sigmas.
  std::vector<double> correlation;  ///< This is between channels, at lags 1, 2 and so on.
};

struct SumsWithErrors {
  SkySums sums;
  RawVector<double> variances;  ///< These are the figures of a ColumnVariance for each pixel.
  /// These hold the deviations of the voxels that are correlated with another client's.
  BoxValues first_channels;
  BoxValues last_channels;
};

struct CollapseWithErrorsStep {
  static constexpr const char* name = "collapse with errors";
  using Result = SumsWithErrors;

  CollapseStep sums;
  VoxelNoise noise;
  /// These are the w and t of a ColumnVariance, for each channel of the box.
  std::vector<double> weights;
  std::vector<double> places;
};

}  // namespace teravox
