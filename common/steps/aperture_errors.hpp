// The step behind the errors of spectra.
#pragma once

#include <vector>

#include "common/statistics/pixel_weights.hpp"
#include "common/statistics/sky_correlation.hpp"
#include "common/steps/step.hpp"

namespace teravox {

/// Sums the covariances of the voxels of a piece with all the aperture's voxels, in the same
/// channel and in the next `rim.z`. Each voxel that is not blank has a variance of 1, unless
/// `variance` gives it. The channels are taken as fully correlated, and the server scales each sum.
struct PixelPairsStep {
  static constexpr const char* name = "pixel pairs";
  /// There is a sum for each lag from 0 to `rim.z`, for each channel of the piece in turn.
  using Result = std::vector<PairSum>;

  CubeBox input;
  HoldingId variance = 0;   ///< This cube is partitioned like the input. 0 means none.
  std::vector<Box> wanted;  ///< Each client needs these voxels, and is lent those of the others.
  Box piece;
  Voxel rim;
  std::vector<Range> spans;           ///< These are the aperture's x, for each y of the input.
  std::vector<SkyCorrelation> beams;  ///< There is one for each channel of the piece.
  PixelWeights weights;
};

}  // namespace teravox
