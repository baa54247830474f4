// A packed R-tree over x, y, z and value, and its search by MPRS: Kim, Jeong and Nam, "Exploiting
// Massive Parallelism for Indexing Multi-dimensional Datasets on the GPU".
#pragma once

#include <cstdint>
#include <vector>

#include "common/base/raw_vector.hpp"
#include "common/statistics/selection.hpp"
#include "kernels/api/kernel.hpp"

namespace teravox {

/// Closed intervals in four dimensions: a brick's coordinates, and the order key of a value.
struct KeyBox {
  Vec<std::uint32_t> low{~0U, ~0U, ~0U};
  Vec<std::uint32_t> high;
  std::uint32_t least = ~0U;
  std::uint32_t most = 0;
};

/// Level 0 has an entry for each brick, and each level above one for each node of the last. A node
/// is `degree` entries in a row, so the tree needs no pointers. Each bound has a plane of its own,
/// so that the lanes which test one node read neighbouring words.
struct RangeTree {
  static constexpr int degree = 256;
  static constexpr int degree_bits = 8;

  const std::uint32_t* planes = nullptr;
  Index plane_length = 0;
  Index leaves = 0;  ///< The nodes of level 0.

  [[nodiscard]] TERAVOX_HOST_DEVICE int root_level() const {
    int level = 0;
    while (leaves_under(level) < leaves) ++level;
    return level;
  }
  /// Under one node of a level, at the most.
  [[nodiscard]] TERAVOX_HOST_DEVICE static Index leaves_under(int level) {
    return Index{1} << (degree_bits * level);
  }
  [[nodiscard]] TERAVOX_HOST_DEVICE Index first_entry(int level, Index node) const {
    for (int below = 0; below < level; ++below) node += ceil_div(leaves, leaves_under(below));
    return node * degree;
  }
  /// It has no branches, so that a loop over a node's entries becomes vector code.
  [[nodiscard]] TERAVOX_HOST_DEVICE bool meets(Index entry, const KeyBox& box) const {
    const auto spans = [&](int plane, std::uint32_t low, std::uint32_t high) {
      return static_cast<unsigned>(planes[plane * plane_length + entry] <= high) &
             static_cast<unsigned>(planes[(plane + 1) * plane_length + entry] >= low);
    };
    return (spans(0, box.low.x, box.high.x) & spans(2, box.low.y, box.high.y) &
            spans(4, box.low.z, box.high.z) & spans(6, box.least, box.most)) != 0;
  }
};

/// One box against a stretch of the leaves. Tasks run in parallel.
struct SearchTask {
  KeyBox box;
  Range leaves;
};

struct SearchHit {
  std::uint32_t task;
  std::uint32_t entry;
};

/// Massively parallel restart scanning, which needs no stack. `lanes` tests a node's entries
/// together: `first_hit(entry, children)` gives the first of those children that meets the box, or
/// `degree`, and `report_hits(entry)` notes all that do in a leaf, and says whether there were any.
template <class Lanes>
TERAVOX_HOST_DEVICE void scan_and_restart(const RangeTree& tree, Range leaves, Lanes& lanes) {
  const int root = tree.root_level();
  Index next = leaves.begin;
  while (next < leaves.end) {
    // Down from the root, to the leftmost leaf that may match and is not yet done.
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
    // Then rightward, for as long as the leaves match.
    next = node;
    for (bool matched = true; matched && next < leaves.end; ++next)
      matched = lanes.report_hits(next * RangeTree::degree);
  }
}

namespace kernel {

/// The hits come in any order, and number `most_hits` at the most.
inline Kernel<RawVector<SearchHit>(const RangeTree& tree, const std::vector<SearchTask>& tasks,
                                   Index most_hits)>
    search_tree{"search tree"};

}  // namespace kernel

}  // namespace teravox
