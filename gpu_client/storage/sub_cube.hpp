// A client's part of a cube: its voxels, and the summaries of its bricks.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "common/geometry/partition.hpp"
#include "gpu_client/storage/first_pass.hpp"
#include "gpu_client/storage/voxel_store.hpp"
#include "kernels/api/brick_boxes.hpp"
#include "kernels/api/brick_index.hpp"

namespace teravox {

class SubCube {
 public:
  /// The store holds the client's part and its halo, or as much of them as is wanted.
  SubCube(Device& device, const Partition& partition, int client,
          std::unique_ptr<VoxelStore> voxels)
      : device_(device),
        partition_(partition),
        owned_(overlap(partition.owned(client), voxels->box())),
        voxels_(std::move(voxels)) {}

  [[nodiscard]] const Partition& partition() const { return partition_; }
  /// Returns the voxels of a box that count as this client's.
  [[nodiscard]] Box share_of(const Box& box) const { return overlap(owned_, box); }
  [[nodiscard]] VoxelStore& voxels() const { return *voxels_; }
  [[nodiscard]] const Box& stored() const { return voxels_->box(); }

  /// A brick's summary is its range of values. The summaries always stay on the device. They are
  /// made when first wanted, so that a command that only counts does not pay for them.
  [[nodiscard]] const ValueRange* bricks();
  /// Says whether bricks() can answer without a pass over a file.
  [[nodiscard]] bool has_quick_bricks() const;
  /// Call this when voxels have changed. The summaries stay at their address.
  void outdate_bricks() {
    are_bricks_current_ = false;
    known_boxes_.clear();
  }
  [[nodiscard]] std::vector<BrickBoxes>& known_boxes() { return known_boxes_; }
  [[nodiscard]] const BrickIndex& index();

  /// This is null until the server has asked for it.
  std::unique_ptr<FirstPass> first_pass;

 private:
  Device& device_;
  Partition partition_;
  Box owned_;
  std::unique_ptr<VoxelStore> voxels_;
  DeviceBuffer<ValueRange> bricks_;
  bool are_bricks_current_ = false;
  std::vector<BrickBoxes> known_boxes_;
  std::unique_ptr<BrickIndex> index_;
};

}  // namespace teravox
