// Arrays that stay in a device's memory between kernels.
#pragma once

#include <vector>

#include "kernels/api/device.hpp"

namespace teravox {

template <class T>
std::vector<T> download(Device& device, const T* values, Index count) {
  std::vector<T> copy(static_cast<std::size_t>(count));
  device.copy_to_host(copy.data(), values, count * Index{sizeof(T)});
  return copy;
}

/// Owns an array that only its device may read. It must not outlive the device.
template <class T>
class DeviceBuffer {
 public:
  DeviceBuffer() = default;
  /// The values are left unset.
  DeviceBuffer(Device& device, Index count)
      : DeviceBuffer(device.allocate(count * Index{sizeof(T)}), count) {}
  DeviceBuffer(DeviceMemory memory, Index count) : memory_(std::move(memory)), size_(count) {}
  /// Copies values from the host. They must be made of whole 32-bit words.
  DeviceBuffer(Device& device, const std::vector<T>& values)
      : DeviceBuffer(device, std::ssize(values)) {
    static_assert(sizeof(T) % sizeof(float) == 0);
    const Box words = list_of(size_ * Index{sizeof(T)} / Index{sizeof(float)});
    upload(device, {reinterpret_cast<const float*>(values.data()), words},
           {static_cast<float*>(memory_.get()), words});
  }

  [[nodiscard]] T* data() const { return static_cast<T*>(memory_.get()); }
  [[nodiscard]] Index size() const { return size_; }

 private:
  DeviceMemory memory_;
  Index size_ = 0;
};

/// Owns a box of voxels in a device's memory. They start unset.
class DeviceVoxels {
 public:
  DeviceVoxels(Device& device, const Box& box) : values_(device, box.volume()), box_(box) {}
  /// Allocates a cube that stays in memory. A GPU also reserves the cube's working memory.
  static DeviceVoxels resident(Device& device, const Box& box) {
    return {{device.allocate_resident(box.volume() * Index{sizeof(float)}), box.volume()}, box};
  }

  [[nodiscard]] VoxelView view() const { return {values_.data(), box_}; }
  [[nodiscard]] VoxelTarget target() const { return {values_.data(), box_}; }

 private:
  DeviceVoxels(DeviceBuffer<float> values, const Box& box)
      : values_(std::move(values)), box_(box) {}

  DeviceBuffer<float> values_;
  Box box_;
};

}  // namespace teravox
