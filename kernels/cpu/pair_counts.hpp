// An increment costs more than all else in a histogram. Most voxels of a cube are noise in a few
// hundred bins, and there one increment in a table of pairs of bins counts two voxels.
#pragma once

#include <optional>

#include "common/statistics/binning.hpp"
#include "common/statistics/counts.hpp"
#include "kernels/api/voxel_view.hpp"

namespace teravox::cpu {

/// A value's place is its slot less `centre`. Places from -`half` up to `half` are paired, and
/// `half` itself stands for a blank. The table follows the histogram's own slots.
struct PairCounts {
  /// No power of two, whose rows would compete for the same cache sets.
  static constexpr int pitch = 272;

  int single_slots = 0;
  int centre = 0;
  int half = 0;
  /// Whether one bin is so full that its increments would wait for each other.
  bool peaked = false;

  [[nodiscard]] int slot_of(int place, int other) const {
    return single_slots + 1 + (place + half) * pitch + other + half;
  }
  [[nodiscard]] int slots() const { return slot_of(half, half) + 1; }

  /// Adds each pair to its two bins, and drops the table.
  [[nodiscard]] Counts folded(Counts counts) const;
};

/// None where a sample shows that pairs would not pay. The counts are exact either way.
std::optional<PairCounts> choose_pair_counts(const VoxelView& view, const Box& chunk,
                                             const Binning& binning);

}  // namespace teravox::cpu
