// Exact quantiles in about one pass: a sample brackets the wanted rank, one pass counts the values
// around the bracket and keeps those inside it, and radix selection finishes among those few.
#pragma once

#include <optional>
#include <vector>

#include "common/steps/selection.hpp"
#include "server/cubes/placed_cube.hpp"
#include "server/job.hpp"

namespace teravox {

/// Throws if there are too many, or if one is not from 0 to 100.
void check_percentiles(const std::vector<double>& percentiles);

/// Returns a sample of a box's values, without blanks. Only its order depends on the partition.
std::vector<float> sample_values(Job& job, const CubeBox& input);
std::vector<float> sample_values(Job& job, const PlacedCube& placed);

/// Finds the two ranks, counted from 0, that numpy.quantile mixes, and mixes their values alike.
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

  /// Returns NaN if every voxel is blank.
  double quantile(double fraction);

  /// Returns the number of values that are not blank. It is known after the first quantile().
  [[nodiscard]] Index count() const { return outcome_.counts.valid; }
  /// Returns how often the whole box has been read.
  [[nodiscard]] int passes() const { return passes_; }

 private:
  struct Selected {
    float value;
    Index ranks_end;  ///< Every rank from the one asked for to just below this has the value.
  };

  void bracket_around(double fraction);
  [[nodiscard]] bool is_bracketed(Index rank) const;
  Selected value_at(Index rank);
  /// `before` is the number of values that lie below `key_range`.
  Selected select(Index rank, Index before, KeyRange key_range, HoldingId candidates);

  Job& job_;
  CubeBox cube_box_;
  Measure measure_;
  std::vector<float> sample_;
  Bracket bracket_;
  BracketOutcome outcome_;
  std::optional<Holding> candidates_;
  /// The counts for the last selection's key ranges are kept, as the next rank shares most of them.
  std::vector<std::pair<CountKeysStep, Counts>> counted_;
  int passes_ = 0;
};

}  // namespace teravox
