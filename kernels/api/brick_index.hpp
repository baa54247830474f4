// Finds the bricks within some boxes that may hold values in a given range.
#pragma once

#include <span>
#include <vector>

#include "kernels/api/range_tree.hpp"

namespace teravox {

class BrickIndex {
 public:
  /// `ranges` holds the range of values of each brick, in the device's memory.
  BrickIndex(Device& device, const Box& stored, const ValueRange* ranges);

  struct Piece {
    Index box;   ///< The position of its box in the list that was searched.
    Box voxels;  ///< The voxels of one brick that lie within that box.
  };

  /// Returns the bricks that, with their rims, have a value >= `values.min` and one <=
  /// `values.max`. If min is above max, those are the bricks that span the gap between them. The
  /// pieces are sorted by box, then by z, y and x.
  [[nodiscard]] std::vector<Piece> search(std::span<const Box> boxes, ValueRange values) const;

  [[nodiscard]] Index bricks_in(const Box& box) const {
    return box.empty() ? 0 : grid_.bricks_of(box).volume();
  }

 private:
  Device& device_;
  BrickGrid grid_;
  std::vector<std::uint32_t> bricks_;  ///< The brick behind each entry of the tree's level 0.
  DeviceBuffer<std::uint32_t> planes_;
  RangeTree tree_;
};

}  // namespace teravox
