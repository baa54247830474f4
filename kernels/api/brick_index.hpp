// Finds the bricks that may hold values of a range within boxes.
#pragma once

#include <span>
#include <vector>

#include "kernels/api/range_tree.hpp"

namespace teravox {

class BrickIndex {
 public:
  /// `ranges` are the bricks' summaries, in the device's memory.
  BrickIndex(Device& device, const Box& stored, const ValueRange* ranges);

  struct Piece {
    Index box;   ///< Its place among those asked for.
    Box voxels;  ///< Of one brick, within that box.
  };

  /// The bricks that have a value at or above `values.min` and one at or below `values.max`, in
  /// their rim at least. So with min above max, those that span the gap. In order of box, z, y, x.
  [[nodiscard]] std::vector<Piece> search(std::span<const Box> boxes, ValueRange values) const;

  [[nodiscard]] Index bricks_in(const Box& box) const {
    return box.empty() ? 0 : grid_.bricks_of(box).volume();
  }

 private:
  Device& device_;
  BrickGrid grid_;
  std::vector<std::uint32_t> bricks_;  ///< For each entry of level 0.
  DeviceBuffer<std::uint32_t> planes_;
  RangeTree tree_;
};

}  // namespace teravox
