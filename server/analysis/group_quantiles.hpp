// Exact quantiles of each group of a reduction.
#pragma once

#include <vector>

#include "common/steps/reduce.hpp"
#include "server/cubes/placed_cube.hpp"

namespace teravox {

/// A group that fits one client is ranked there, in one pass. A larger one stays where it is, and
/// is treated as a cube's median is.
class GroupQuantiles {
 public:
  /// With `of_distances`, these are quantiles of the distances from each group's median. It charges
  /// the job for the clients' working memory.
  GroupQuantiles(Job& job, const PlacedCube& placed, Grouping grouping,
                 std::vector<double> fractions, bool of_distances);

  /// Returns a value for each fraction at each place. Bands must be asked for in order.
  RawVector<double> of_band(const Box& band);

 private:
  /// Returns the pieces of a band that each client ranks, one in each round.
  [[nodiscard]] std::vector<std::vector<Box>> pieces_of(const Box& band) const;
  void rank_on_clients(const Box& band, double* values);
  void select_in_place(const Box& place, double* values);
  void begin_places(Index count);

  Job& job_;
  const PlacedCube& placed_;
  RankGroupsStep step_;
  Index group_size_;
  bool fits_a_client_;
  Range done_;
};

}  // namespace teravox
