// Counts two voxels with one increment, which is the costliest part of a histogram. Most voxels are
// noise within a few hundred bins, so a table can have a counter for each pair of those bins.
#pragma once

#include <optional>

#include "common/statistics/binning.hpp"
#include "common/statistics/counts.hpp"
#include "kernels/api/voxel_view.hpp"

namespace teravox::cpu {

/// A value's place is its slot minus `centre`. Places from -`half` to `half` - 1 are paired, and
/// the place `half` stands for a blank. The table of pairs follows the histogram's own slots.
struct PairCounts {
  /// This is not a power of two, because the rows would then compete for the same cache sets.
  static constexpr int pitch = 272;

  int single_slots = 0;
  int centre = 0;
  int half = 0;
  /// This is true if one bin is so full that its increments would wait for each other.
  bool peaked = false;

  [[nodiscard]] int slot_of(int place, int other) const {
    return single_slots + 1 + (place + half) * pitch + other + half;
  }
  [[nodiscard]] int slots() const { return slot_of(half, half) + 1; }

  /// Adds each pair to its two bins, and drops the table.
  [[nodiscard]] Counts folded(Counts counts) const;
};

/// Returns nothing if a sample shows that pairs would not save time. Counts are exact either way.
std::optional<PairCounts> choose_pair_counts(const VoxelView& view, const Box& chunk,
                                             const Binning& binning);

}  // namespace teravox::cpu
