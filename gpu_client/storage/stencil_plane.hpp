// A stencil's pixels on the device, as a mask of one plane.
#pragma once

#include "common/geometry/stencil.hpp"
#include "kernels/api/device_buffer.hpp"

namespace teravox {

class StencilPlane {
 public:
  StencilPlane(Device& device, const Stencil& stencil, Index most_pixels)
      : device_(device), stencil_(stencil), most_pixels_(most_pixels) {}

  /// Returns one plane that covers a chunk, with 1 inside the stencil and blanks outside it. The
  /// chunk lies in `part`, which lies in one layer. Its chunks share a plane, unless it is large.
  VoxelView covering(const Box& chunk, const Box& part) {
    const Range channel{part.begin.z, part.begin.z + 1};
    if (!pixels_.contains(chunk.with(z_axis, channel))) {
      pixels_ = (part.strides().z <= most_pixels_ ? part : chunk).with(z_axis, channel);
      std::vector<float> labels(static_cast<std::size_t>(pixels_.volume()), 1);
      stencil_.blank_outside(pixels_, labels);
      plane_ = DeviceBuffer<float>(device_, labels);
    }
    return {plane_.data(), pixels_};
  }

 private:
  Device& device_;
  const Stencil& stencil_;
  Index most_pixels_;
  Box pixels_;
  DeviceBuffer<float> plane_;
};

}  // namespace teravox
