// The step behind range queries.
#pragma once

#include <vector>

#include <algorithm>
#include <span>
#include "common/statistics/tally.hpp"
#include "common/steps/step.hpp"

namespace teravox {

/// Merges `more` into `voxels`, and keeps the first `limit`. Both lists must be sorted.
inline void keep_first(std::vector<FoundVoxel>& voxels, std::span<const FoundVoxel> more,
                       Index limit) {
  const auto middle = voxels.insert(voxels.end(), more.begin(), more.end());
  std::ranges::inplace_merge(voxels, middle, {}, &FoundVoxel::order);
  voxels.resize(lesser(voxels.size(), static_cast<std::size_t>(limit)));
}

struct QueryResult {
  std::vector<Tally> boxes;
  std::vector<FoundVoxel> voxels;  ///< These are the first matches, sorted by z, y and x.
  Index bricks_read = 0;
  Index bricks = 0;
  double kernel_seconds = 0;
};

struct QueryStep {
  static constexpr const char* name = "query";
  using Result = QueryResult;

  HoldingId cube = 0;
  std::vector<Box> boxes;
  float min = -infinity;
  float max = infinity;
  Index limit = 0;  ///< At most this many voxels are listed. If above 0, there must be one box.
};

}  // namespace teravox
