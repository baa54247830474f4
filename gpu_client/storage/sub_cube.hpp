// A client's part of a resident cube.
#pragma once

#include "common/geometry/partition.hpp"
#include "kernels/api/brick_index.hpp"
#include "kernels/api/device.hpp"
#include "kernels/api/rendering.hpp"

namespace teravox {

class SubCube {
 public:
  /// Allocates what lies in `kept` of this client's part of `whole`, and leaves the voxels unset.
  SubCube(Device& device, const Box& whole, const Box& kept, int client, int clients)
      : device_(device),
        partition_(whole, clients),
        owned_(overlap(partition_.owned(client), kept)),
        voxels_(DeviceVoxels::resident(device, overlap(partition_.stored(client), kept))) {}

  [[nodiscard]] const Partition& partition() const { return partition_; }
  /// The voxels of a box that count as this client's.
  [[nodiscard]] Box share_of(const Box& box) const { return overlap(owned_, box); }
  /// With the halo.
  [[nodiscard]] VoxelView view() const { return voxels_.view(); }
  [[nodiscard]] VoxelTarget target() { return voxels_.target(); }

  /// Made when first wanted, so that a command that only counts does not pay for them.
  [[nodiscard]] const ValueRange* bricks() {
    if (!bricks_) bricks_ = brick_ranges(device_, view());
    return data_of<ValueRange>(bricks_);
  }

  [[nodiscard]] const BrickIndex& index() {
    if (!index_) index_ = std::make_unique<BrickIndex>(device_, view().stored, bricks());
    return *index_;
  }

 private:
  Device& device_;
  Partition partition_;
  Box owned_;
  DeviceVoxels voxels_;
  DeviceMemory bricks_;
  std::unique_ptr<BrickIndex> index_;
};

}  // namespace teravox
