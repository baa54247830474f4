// Lists that stay in a device's memory between kernels.
#pragma once

#include <vector>

#include "kernels/api/device.hpp"

namespace teravox {

/// The values are made of whole 32-bit words.
template <class T>
DeviceMemory upload_list(Device& device, const std::vector<T>& values) {
  static_assert(sizeof(T) % sizeof(float) == 0);
  const Index bytes = std::ssize(values) * Index{sizeof(T)};
  DeviceMemory memory = device.allocate(bytes);
  const VoxelView list = VoxelView::of_list(reinterpret_cast<const float*>(values.data()),
                                            bytes / Index{sizeof(float)});
  upload(device, list, {data_of<float>(memory), list.stored});
  return memory;
}

template <class T>
std::vector<T> download_list(Device& device, const T* values, Index count) {
  std::vector<T> copy(static_cast<std::size_t>(count));
  device.copy_to_host(copy.data(), values, count * Index{sizeof(T)});
  return copy;
}

}  // namespace teravox
