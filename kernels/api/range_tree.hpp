// A packed R-tree over x, y, z and value, and its search by MPRS: Kim, Jeong and Nam, "Exploiting
// Massive Parallelism for Indexing Multi-dimensional Datasets on the GPU".
#pragma once

#include <cstdint>
#include <vector>

#include "common/base/raw_vector.hpp"
#include "common/statistics/selection.hpp"
#include "kernels/api/kernel.hpp"

namespace teravox {

/// Holds closed intervals in four dimensions: a brick's x, y and z, and a value's order_key().
struct KeyBox {
  Vec<std::uint32_t> low{~0U, ~0U, ~0U};
  Vec<std::uint32_t> high;
  std::uint32_t least = ~0U;
  std::uint32_t most = 0;
};

/// Level 0 has an entry for each brick, and each higher level has one for each node below it. A
/// node is `degree` consecutive entries, so the tree needs no pointers. Each bound has its own
/// array, or plane, so that the lanes which test one node read neighbouring words.
struct RangeTree {
  static constexpr int degree = 256;
  static constexpr int degree_bits = 8;

  const std::uint32_t* planes = nullptr;
  Index plane_length = 0;
  Index leaves = 0;  ///< The number of nodes in level 0.

  [[nodiscard]] TERAVOX_HOST_DEVICE int root_level() const {
    int level = 0;
    while (leaves_under(level) < leaves) ++level;
    return level;
  }
  /// Returns the most leaves that can lie under one node of this level.
  [[nodiscard]] TERAVOX_HOST_DEVICE static Index leaves_under(int level) {
    return Index{1} << (degree_bits * level);
  }
  [[nodiscard]] TERAVOX_HOST_DEVICE Index first_entry(int level, Index node) const {
    for (int below = 0; below < level; ++below) node += ceil_div(leaves, leaves_under(below));
    return node * degree;
  }
  /// This has no branches, so that a loop over a node's entries becomes vector code.
  [[nodiscard]] TERAVOX_HOST_DEVICE bool meets(Index entry, const KeyBox& box) const {
    const auto spans = [&](int plane, std::uint32_t low, std::uint32_t high) {
      return static_cast<unsigned>(planes[plane * plane_length + entry] <= high) &
             static_cast<unsigned>(planes[(plane + 1) * plane_length + entry] >= low);
    };
    return (spans(0, box.low.x, box.high.x) & spans(2, box.low.y, box.high.y) &
            spans(4, box.low.z, box.high.z) & spans(6, box.least, box.most)) != 0;
  }
};

/// A task tests one box against a range of leaves. Tasks run in parallel.
struct SearchTask {
  KeyBox box;
  Range leaves;
};

struct SearchHit {
  std::uint32_t task;
  std::uint32_t entry;
};

/// Searches by massively parallel restart scanning (MPRS), which needs no stack. `lanes` tests a
/// whole node: `first_hit(entry, children)` returns the first child that meets the box, or else
/// `degree`. `report_hits(entry)` records a leaf's matches, and returns whether it had any.
template <class Lanes>
TERAVOX_HOST_DEVICE void scan_and_restart(const RangeTree& tree, Range leaves, Lanes& lanes) {
  const int root = tree.root_level();
  Index next = leaves.begin;
  while (next < leaves.end) {
    // Descend from the root to the leftmost unvisited leaf that may match.
    int level = root;
    Index node = 0;
    for (; level > 0; --level) {
      const Index span = RangeTree::leaves_under(level - 1);
      const Index first_child = node * RangeTree::degree;
      const int child = lanes.first_hit(
          tree.first_entry(level, node),
          Range{next / span - first_child, ceil_div(leaves.end, span) - first_child});
      if (child == RangeTree::degree) break;
      node = first_child + child;
    }
    if (level > 0) {
      next = (node + 1) * RangeTree::leaves_under(level);
      continue;
    }
    // Then scan to the right for as long as the leaves match.
    next = node;
    for (bool matched = true; matched && next < leaves.end; ++next)
      matched = lanes.report_hits(next * RangeTree::degree);
  }
}

namespace kernel {

/// Returns the hits in any order. `most_hits` must be an upper bound on their number.
inline Kernel<RawVector<SearchHit>(const RangeTree& tree, const std::vector<SearchTask>& tasks,
                                   Index most_hits)>
    search_tree{"search tree"};

}  // namespace kernel

}  // namespace teravox
