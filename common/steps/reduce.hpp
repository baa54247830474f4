// The steps behind reductions along one or two axes.
#pragma once

#include <vector>

#include "common/statistics/groups.hpp"
#include "common/steps/step.hpp"

namespace teravox {

struct GroupTotalsStep {
  static constexpr const char* name = "group totals";
  using Result = GroupStates<Totals>;

  CubeBox input;
  Grouping grouping;
};

struct GroupGreatestStep {
  static constexpr const char* name = "group greatest";
  using Result = GroupStates<Greatest>;

  CubeBox input;
  Grouping grouping;
  float sign = 1;  ///< Each value is multiplied by this, so -1 finds the least.
};

/// Each client ranks the groups at its own places, and borrows what it lacks of them. The lender
/// applies the mask.
struct RankGroupsStep {
  static constexpr const char* name = "rank groups";
  using Result = RawVector<RankedPair>;  ///< There is one for each fraction at each place.

  CubeBox input;
  Grouping grouping;
  std::vector<Box> places;  ///< There is a box for each client.
  std::vector<double> fractions;
  bool ranks_distances = false;  ///< If so, it ranks the distances from each group's median.
  Index copied_voxels = 0;       ///< A client copies at most this many voxels at a time.
};

}  // namespace teravox
