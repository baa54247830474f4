// Exact quantiles in about one pass: a sample brackets the wanted rank, one pass counts the values
// around the bracket and keeps those inside it, and radix selection finishes among those few.
#pragma once

#include <optional>
#include <vector>

#include "common/steps/selection.hpp"
#include "server/job.hpp"

namespace teravox {

/// Some of a region's values, none blank. The same whatever the partition, apart from their order.
std::vector<float> sample_values(Job& job, const CubeBox& input);

/// The two ranks, from 0, that numpy.quantile mixes, and how it mixes their values.
struct QuantileRanks {
  QuantileRanks(Index count, double fraction);
  [[nodiscard]] double mix(double at_lower, double at_upper) const;

  Index lower;
  Index upper;
  double weight;
};

class QuantileFinder {
 public:
  /// The sample only saves passes. The answers are exact whatever it holds.
  QuantileFinder(Job& job, const CubeBox& input, Measure measure, std::vector<float> sample);

  /// NaN if every voxel is blank.
  double quantile(double fraction);

  /// Known after the first quantile.
  [[nodiscard]] Index count() const { return outcome_.counts.valid; }
  /// How often the whole region has been read.
  [[nodiscard]] int passes() const { return passes_; }

 private:
  struct Selected {
    float value;
    Index ranks_end;  ///< All ranks from the one asked for up to this have the value.
  };

  void bracket_around(double fraction);
  [[nodiscard]] bool is_bracketed(Index rank) const;
  Selected value_at(Index rank);
  /// `before` values lie below the window.
  Selected select(Index rank, Index before, KeyRange key_range, HoldingId candidates);

  Job& job_;
  CubeBox region_;
  Measure measure_;
  std::vector<float> sample_;
  Bracket bracket_;
  BracketOutcome outcome_;
  std::optional<Holding> candidates_;
  /// The counts of the last selection's windows, which a neighbouring rank mostly shares.
  std::vector<std::pair<CountKeysStep, Counts>> counted_;
  int passes_ = 0;
};

}  // namespace teravox
