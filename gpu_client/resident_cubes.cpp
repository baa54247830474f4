// Keeps every cube whole in the device's memory.

#include "gpu_client/storage/voxel_store.hpp"

namespace teravox {

std::unique_ptr<VoxelStore> make_voxel_store(Device& device, const Box& box) {
  return std::make_unique<ResidentStore>(device, DeviceVoxels::resident(device, box));
}

}  // namespace teravox
