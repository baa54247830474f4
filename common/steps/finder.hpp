// The steps of the source finder. Each client keeps a scaled cube, in units of the local noise, and
// a mask of detected voxels. Both cover its halo too.
#pragma once

#include <vector>

#include "common/base/raw_vector.hpp"
#include "common/statistics/binning.hpp"
#include "common/statistics/counts.hpp"
#include "common/statistics/detections.hpp"
#include "common/statistics/smoothing.hpp"
#include "common/steps/step.hpp"
#include "common/steps/storage.hpp"

namespace teravox {

struct Search {
  HoldingId scaled = 0;
  HoldingId mask = 0;
};

/// Fills the scaled cube, which has been allocated, and makes an empty mask.
struct BeginSearchStep {
  static constexpr const char* name = "begin search";
  using Result = Nothing;

  Search search;
  HoldingId cube = 0;
  HoldingId mini_map = 0;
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
  HoldingId mask = 0;
  float threshold = 0;
};

struct ReplaceDetectedStep {
  static constexpr const char* name = "replace detected";
  using Result = Nothing;

  Search search;
  float size = 0;
};

struct FoundRuns {
  Index count = 0;
  std::vector<DetectedRun> runs;
};

struct ListRunsStep {
  static constexpr const char* name = "list runs";
  using Result = FoundRuns;

  Search search;
  bool only_counts = false;
};

struct SumRunsStep {
  static constexpr const char* name = "sum runs";
  using Result = RawVector<RunSums>;

  CubeBox input;
  HoldingId mini_map = 0;
  std::vector<DetectedRun> runs;  ///< These are this client's runs.
};

/// Fills an allocated cube with 0, and then sets the voxels of each run to its label.
struct PaintLabelsStep {
  static constexpr const char* name = "paint labels";
  using Result = Nothing;

  HoldingId cube = 0;
  std::vector<LabelledRun> runs;
};

}  // namespace teravox
