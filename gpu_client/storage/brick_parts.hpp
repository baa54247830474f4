// Finds the parts of a box that are worth reading, from the summaries of its bricks.
#pragma once

#include <functional>

#include "kernels/api/device_buffer.hpp"
#include "kernels/api/voxel_view.hpp"

namespace teravox {

/// Holds the summaries of some whole layers of bricks, in the host's memory.
class BrickLayers {
 public:
  /// `bricks` covers all of `grid`, on the device. Those in the same channels as `box` are copied.
  BrickLayers(Device& device, const BrickGrid& grid, const ValueRange* bricks, const Box& box);

  /// Returns bounds on the values of a box and its rim.
  [[nodiscard]] ValueRange range_of(const Box& voxels) const;

  /// Returns boxes that cover the bricks of `box` that `counts`. They are sorted by z, y and x, and
  /// each lies in one layer. Rows of bricks are joined while that at most doubles their voxels, and
  /// keeps them within `most_voxels`.
  [[nodiscard]] std::vector<Box> parts_where(const Box& box,
                                             const std::function<bool(ValueRange)>& counts,
                                             Index most_voxels) const;

 private:
  BrickGrid grid_;
  Box held_;
  std::vector<ValueRange> ranges_;
};

}  // namespace teravox
