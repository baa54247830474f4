// The steps of the source finder's two searches. Both borrow from the scaled cube, which is the
// cube in units of its local noise. That is worked out as it is read, so it takes no memory.
#pragma once

#include <vector>

#include "common/sources/boxcars.hpp"
#include "common/statistics/binning.hpp"
#include "common/statistics/counts.hpp"
#include "common/statistics/smoothing.hpp"
#include "common/steps/step.hpp"
#include "common/steps/storage.hpp"

namespace teravox {

struct BeginSearchStep {
  static constexpr const char* name = "begin search";
  using Result = Nothing;

  HoldingId scaled = 0;
  CubeBox input;
  HoldingId mini_map = 0;
  std::vector<Range> ignored_channels;  ///< These are blank in the scaled cube.
  bool has_marks = false;               ///< The plain search marks voxels, one filter at a time.
};

/// Smooths a piece and histograms every `channel_step`-th channel, counted from the bounds' start.
struct SmoothedNoiseStep {
  static constexpr const char* name = "smoothed noise";
  using Result = Counts;

  Loans loans;
  Box piece;
  Smoothing smoothing;
  Index channel_step = 1;
  Binning binning;
};

struct SmoothAndClipStep {
  static constexpr const char* name = "smooth and clip";
  using Result = Nothing;

  Loans loans;
  Box piece;
  Smoothing smoothing;
  float threshold = 0;
};

/// From now on, the voxels that are marked already have this size in the scaled cube.
struct ReplaceMarkedStep {
  static constexpr const char* name = "replace marked";
  using Result = Nothing;

  HoldingId scaled = 0;
  float size = 0;
};

/// Returns the number of runs of marked voxels, and adds them to the pile unless that is 0.
struct PileMarkedStep {
  static constexpr const char* name = "pile marked";
  using Result = Index;

  HoldingId scaled = 0;
  HoldingId pile = 0;
};

/// One Gaussian on the sky, and all the boxcars that follow it.
struct SkyFilter {
  Smoothing smoothing;
  Boxcars boxcars;
};

/// Returns a histogram of a piece for each boxcar of each filter in turn.
struct FilterNoiseStep {
  static constexpr const char* name = "filter noise";
  using Result = std::vector<Counts>;

  Loans loans;
  Box piece;
  std::vector<SkyFilter> filters;
  Binning binning;
};

/// Piles up the runs of a piece in which any filter's result is at or beyond the threshold.
struct PileFilteredStep {
  static constexpr const char* name = "pile filtered";
  using Result = Nothing;

  Loans loans;
  Box piece;
  std::vector<SkyFilter> filters;
  HoldingId pile = 0;
  float threshold = 0;
};

/// Returns how far the filters reach along each axis.
inline Voxel reach_of(const std::vector<SkyFilter>& filters) {
  Voxel reach;
  for (const SkyFilter& filter : filters) {
    reach = {greater(reach.x, filter.smoothing.reach().x),
             greater(reach.y, filter.smoothing.reach().y),
             greater(reach.z, filter.boxcars.reach())};
  }
  return reach;
}

}  // namespace teravox
