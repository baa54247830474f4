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

  void add(const Pair& pair) {
    if (!by_b_) return by_a_.add(groups_a_.group_of(pair.row_a), pair);
    ++group_sizes_[groups_a_.group_of(pair.row_a)];
    by_b_->add(groups_b_.group_of(pair.row_b), pair);
  }

  /// Visits the pairs by row of A, then separation, then row of B. Call it only once.
  void for_each(Job& job, const Visit& visit);

 private:
  /// Divides a catalogue's rows into at most 2,048 groups.
  struct Groups {
    explicit Groups(Index rows) : size(rows / 2048 + 1), count(ceil_div(rows, size)) {}
    [[nodiscard]] Index group_of(Index row) const { return row / size; }
    [[nodiscard]] Range rows_of(Index group) const { return {group * size, (group + 1) * size}; }

    Index size;
    Index count;
  };

  [[nodiscard]] bool has_room_for_cells() const;
  void regroup_by_a(Job& job, const Bins<Pair>& by_b);
  void visit_group(Job& job, Index group, const Visit& visit) const;

  const RowStore& rows_b_;
  SpillBudget memory_budget_;
  Groups groups_a_;
  Groups groups_b_;
  Bins<Pair> by_a_;
  std::optional<Bins<Pair>> by_b_;
  std::vector<Index> group_sizes_;  ///< These count the pairs that are on their way to `by_a_`.
  /// For each pair of `by_a_` in turn, this has the length of B's cells and then the cells.
  std::optional<Bins<char>> cells_by_a_;
};

}  // namespace teravox
