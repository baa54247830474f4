// A client's part of a resident cube.
#pragma once

#include "common/geometry/partition.hpp"
#include "kernels/device.hpp"

namespace teravox {

class SubCube {
 public:
  /// Allocates this client's part of `whole`, and leaves the voxels unset.
  SubCube(Device& device, const Box& whole, int client, int clients)
      : device_(device),
        partition_(whole, clients),
        owned_(partition_.owned(client)),
        stored_(partition_.stored(client)),
        voxels_(device.allocate(stored_.volume() * Index{sizeof(float)})) {}

  [[nodiscard]] const Partition& partition() const { return partition_; }
  /// The voxels of a box that count as this client's.
  [[nodiscard]] Box share_of(const Box& box) const { return overlap(owned_, box); }
  /// With the halo.
  [[nodiscard]] VoxelView view() const { return {data_of<float>(voxels_), stored_}; }
  [[nodiscard]] float* voxels() { return data_of<float>(voxels_); }

  /// Made when first wanted, so that a command that only counts does not pay for them.
  [[nodiscard]] const ValueRange* bricks() {
    if (!bricks_) bricks_ = device_.summarize_bricks(view());
    return data_of<ValueRange>(bricks_);
  }

 private:
  Device& device_;
  Partition partition_;
  Box owned_;
  Box stored_;
  DeviceMemory voxels_;
  DeviceMemory bricks_;
};

}  // namespace teravox
