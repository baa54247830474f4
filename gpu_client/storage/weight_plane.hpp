// The weights of a chunk's pixels, on the device.
#pragma once

#include "common/statistics/pixel_weights.hpp"
#include "kernels/api/device_buffer.hpp"

namespace teravox {

class WeightPlane {
 public:
  WeightPlane(Device& device, const PixelWeights& weights) : device_(device), weights_(weights) {}

  /// Returns one plane, at z = 0, that covers a chunk. It has no voxels if all weights are 1.
  /// Chunks that follow each other along z share it.
  VoxelView covering(const Box& chunk) {
    const Box wanted = chunk.with(z_axis, {0, 1});
    if (!weights_.are_all_one() && !pixels_.contains(wanted)) {
      pixels_ = wanted;
      plane_ = DeviceBuffer<float>(device_, weights_.plane(wanted));
    }
    return {plane_.data(), pixels_};
  }

 private:
  Device& device_;
  const PixelWeights& weights_;
  Box pixels_;
  DeviceBuffer<float> plane_;
};

}  // namespace teravox
