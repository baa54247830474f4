// The kernels behind errors. They work on *deviations*: the standard deviation of each voxel that
// counts, and 0 for every other voxel.
#pragma once

#include <span>
#include <vector>

#include "common/statistics/column_variance.hpp"
#include "common/statistics/sky_correlation.hpp"
#include "kernels/api/collapse.hpp"

namespace teravox {

/// The lists are in host memory.
struct MarkDeviations {
  VoxelView view;
  Box chunk;
  VoxelChoice choice;
  std::span<const Range> spans;    ///< Unless it is empty, only these x count, for each y.
  std::span<const double> sigmas;  ///< There is one for each channel of the chunk.
  VoxelView variance;              ///< If this has voxels, its square root replaces the sigmas.
};

/// The lists are in host memory. The first two have an entry for each channel of the view.
struct ColumnWeights {
  int terms = 1;
  std::span<const double> weights;
  std::span<const double> places;
  std::span<const double> correlation;  ///< This is at lags 1, 2 and so on.
};

/// The correlation between pixels, at each step from -reach to reach, with x varying fastest.
struct CorrelationTaps {
  /// The kernel reads whole stretches of a row, so its view must have this many more columns.
  static constexpr Index stretch = 16;

  Voxel reach;
  std::vector<float> values;

  static CorrelationTaps of(const SkyCorrelation& correlation, Voxel reach) {
    CorrelationTaps taps{{reach.x, reach.y, 0}, {}};
    for (Index y = -reach.y; y <= reach.y; ++y) {
      for (Index x = -reach.x; x <= reach.x; ++x)
        taps.values.push_back(static_cast<float>(correlation.at(x, y)));
    }
    return taps;
  }
};

namespace kernel {

inline Kernel<void(const MarkDeviations& request, const VoxelTarget& target)> mark_deviations{
    "mark deviations"};

/// Returns the figures of a ColumnVariance for each pixel of the whole view.
inline Kernel<RawVector<double>(const VoxelView& deviations, const ColumnWeights& columns)>
    column_variances{"column variances"};

/// For each channel of the chunk and each lag from 0 to `lags`, sums the covariances of the chunk's
/// voxels that many channels on with all the channel's voxels, as if the channels were fully
/// correlated. The view must hold all of those. `weights` is as for sum_aperture.
inline Kernel<std::vector<PairSum>(const VoxelView& deviations, const Box& chunk,
                                   const CorrelationTaps& taps, Index lags,
                                   const VoxelView& weights)>
    sum_pixel_pairs{"sum pixel pairs"};

}  // namespace kernel

}  // namespace teravox
