// A client's part of a cube: its voxels, and the summaries of its bricks.
#pragma once

#include <memory>

#include "common/geometry/partition.hpp"
#include "gpu_client/storage/voxel_store.hpp"
#include "kernels/api/brick_index.hpp"
#include "kernels/api/rendering.hpp"

namespace teravox {

class SubCube {
 public:
  /// Makes room for this client's part of `whole`, as far as that lies in `kept`.
  SubCube(Device& device, const Box& whole, const Box& kept, int client, int clients);

  [[nodiscard]] const Partition& partition() const { return partition_; }
  /// Returns the voxels of a box that count as this client's.
  [[nodiscard]] Box share_of(const Box& box) const { return overlap(owned_, box); }
  /// The store holds the halo too.
  [[nodiscard]] VoxelStore& voxels() const { return *voxels_; }
  [[nodiscard]] const Box& stored() const { return voxels_->box(); }

  /// A brick's summary is its range of values. The summaries always stay on the device. They are
  /// made when first wanted, so that a command that only counts does not pay for them.
  [[nodiscard]] const ValueRange* bricks();
  [[nodiscard]] const BrickIndex& index();

  /// Casts rays through `request.part`, and sets `request.view` itself. `request.bricks` must cover
  /// the whole sub-cube. Unless the store is resident, chunks are cast in turn and blended.
  [[nodiscard]] PendingImage cast_rays(RayCast request, ThreadPool& pool) const;

 private:
  /// Returns chunks of whole bricks that cover a box. Their coordinates count bricks, not voxels.
  [[nodiscard]] std::vector<Box> brick_chunks(const Box& box) const;
  /// Pins some bricks and a voxel around them. The view's own bricks line up with the sub-cube's.
  [[nodiscard]] Pin<VoxelView> read_bricks(const Box& bricks) const;

  Device& device_;
  Partition partition_;
  Box owned_;
  std::unique_ptr<VoxelStore> voxels_;
  BrickGrid grid_;
  DeviceBuffer<ValueRange> bricks_;
  std::unique_ptr<BrickIndex> index_;
};

}  // namespace teravox
