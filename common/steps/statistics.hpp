// The steps behind stats and histogram.
#pragma once

#include <vector>

#include "common/statistics/binning.hpp"
#include "common/statistics/counts.hpp"
#include "common/statistics/summary.hpp"
#include "common/steps/step.hpp"

namespace teravox {

struct SummaryStep {
  static constexpr const char* name = "summary";
  using Result = Summary;

  CubeBox input;
};

using ChannelSummaries = PerChannel<Summary>;

struct ChannelSummariesStep {
  static constexpr const char* name = "channel summaries";
  using Result = ChannelSummaries;

  CubeBox input;
};

struct HistogramStep {
  static constexpr const char* name = "histogram";
  using Result = Counts;

  CubeBox input;
  Binning binning;
};

}  // namespace teravox
