#include "kernels/api/device.hpp"

#include <algorithm>

namespace teravox {

void upload(Device& device, const VoxelView& host, const VoxelTarget& target) {
  for (const Box& chunk : cut_into_pieces(host.stored, Device::max_fill_voxels)) {
    device.fill(target.voxels, target.stored, chunk, [&](float* first, Voxel strides) {
      const Voxel shape = chunk.shape();
      for (Index z = 0; z < shape.z; ++z) {
        for (Index y = 0; y < shape.y; ++y) {
          std::copy_n(host.at(chunk.begin + Voxel{0, y, z}), shape.x,
                      first + y * strides.y + z * strides.z);
        }
      }
    });
  }
}

}  // namespace teravox
