// Keeps the flow bricks of a streamed flow that particles have asked for, and reads no others.
#pragma once

#include <list>
#include <unordered_map>

#include "gpu_client/storage/voxel_store.hpp"
#include "kernels/api/tracing.hpp"

namespace teravox {

class FlowBrickCache {
 public:
  /// It takes about `most_voxels` of the device's memory, for all the components together.
  FlowBrickCache(Device& device, const Flow& flow, Index most_voxels);

  /// Reads the flow bricks that the most particles wait for, in the place of those that have not
  /// been wanted for longest. Then it points `flow` at all that it holds.
  void serve(std::span<const Particle> particles, const std::vector<VoxelStore*>& components,
             const Checkpoint& checkpoint, Flow& flow);

 private:
  struct Held {
    Index brick;
    Index slot;
  };

  Index free_slot();
  void read(Index brick, Index slot, const std::vector<VoxelStore*>& components, const Flow& flow);

  Device& device_;
  Index capacity_;
  std::vector<DeviceVoxels> slots_;  ///< There is one for each component.
  std::list<Held> held_;             ///< The one that was wanted last comes first.
  std::unordered_map<Index, std::list<Held>::iterator> by_brick_;
  DeviceBuffer<FlowBricks::Entry> table_;
};

}  // namespace teravox
