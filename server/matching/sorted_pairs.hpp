// Sorts a cross-match's pairs in bounded memory, and finds B's carried cells for each.
#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "server/job.hpp"
#include "server/matching/banded_catalogue.hpp"

namespace teravox {

/// The pairs are sorted in groups of A's rows. That order visits B's rows at random, which is slow
/// if their cells are on disk. Then the pairs are first grouped by row of B, and pick up the cells
/// in one pass.
class SortedPairs {
 public:
  using Visit = std::function<void(const Pair& pair, std::string_view cells_b)>;

  SortedPairs(const BandedCatalogue& a, const BandedCatalogue& b, SpillBudget memory_budget);

  void add(std::span<const Pair> pairs);

  /// Visits the pairs by row of A, then separation, then row of B. Call it only once.
  void for_each(Job& job, const Visit& visit);

 private:
  /// Few bins with long chunks are quicker to fill and to read.
  using LongBins = Bins<Pair, 1024>;

  /// Divides a catalogue's rows into at most `most` groups.
  struct Groups {
    Groups(Index rows, Index most) : size(rows / most + 1), count(ceil_div(rows, size)) {}
    [[nodiscard]] Index group_of(Index row) const { return row / size; }
    [[nodiscard]] Range rows_of(Index group) const { return {group * size, (group + 1) * size}; }

    Index size;
    Index count;
  };

  [[nodiscard]] bool has_room_for_cells() const;
  void regroup_by_a(Job& job, const LongBins& by_b);
  void visit_group(Job& job, Index group, const Visit& visit) const;

  const RowStore& rows_b_;
  SpillBudget memory_budget_;
  Groups groups_a_;
  Groups groups_b_;
  Bins<Pair> by_a_;
  std::optional<LongBins> by_b_;
  std::vector<Index> group_sizes_;  ///< These count the pairs that are on their way to `by_a_`.
  /// For each pair of `by_a_` in turn, this has the length of B's cells and then the cells.
  std::optional<Bins<char, 4096>> cells_by_a_;
};

}  // namespace teravox
