// The steps behind medians and percentiles. Apart from the sample, only counters cross the network.
#pragma once

#include <vector>

#include "common/statistics/counts.hpp"
#include "common/statistics/selection.hpp"
#include "common/steps/step.hpp"

namespace teravox {

/// Returns the values at sample_positions(), without the blank ones.
struct SampleStep {
  static constexpr const char* name = "sample";
  using Result = std::vector<float>;

  CubeBox input;
  Index count = 0;
};

struct BracketOutcome {
  BracketCounts counts;
  bool kept_all = true;  ///< This is false if the candidates did not fit in memory.

  void merge(const BracketOutcome& other) {
    counts.merge(other.counts);
    kept_all = kept_all && other.kept_all;
  }
};

struct BracketStep {
  static constexpr const char* name = "bracket";
  using Result = BracketOutcome;

  CubeBox input;
  Measure measure;
  Bracket bracket;
  HoldingId candidates = 0;  ///< Each client keeps its values inside the bracket under this id.
};

struct CountKeysStep {
  static constexpr const char* name = "count keys";
  using Result = Counts;

  CubeBox input;
  Measure measure;
  KeyRange key_range;
  HoldingId candidates = 0;  ///< If this is not 0, these are counted instead of the box.
};

struct TorbenStep {
  static constexpr const char* name = "torben";
  using Result = TorbenCounts;

  CubeBox input;
  TorbenGuess guess;
};

}  // namespace teravox
