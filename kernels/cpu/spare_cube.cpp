#include "kernels/cpu/spare_cube.hpp"

#include <utility>

#include "common/host/memory.hpp"

namespace teravox {

SpareCube::SpareCube(std::chrono::milliseconds patience)
    : timer_(
          [this, patience](const std::stop_token& stop) { unmap_when_unwanted(stop, patience); }) {}

DeviceMemory SpareCube::take(std::size_t bytes) {
  Mapping mapping = swap_spare({});
  if (mapping.bytes < bytes || mapping.bytes > bytes + bytes / 16) {
    mapping = {};
    mapping = {map_memory(bytes), bytes};
  }
  return {mapping.memory.get(), [mapping, self = shared_from_this()](void* /*memory*/) mutable {
            offer_memory_back(mapping.memory.get(), mapping.bytes);
            self->swap_spare(std::exchange(mapping, {}));
          }};
}

std::size_t SpareCube::spare_bytes() {
  const std::scoped_lock lock(mutex_);
  return spare_.bytes;
}

SpareCube::Mapping SpareCube::swap_spare(Mapping mapping) {
  const std::scoped_lock lock(mutex_);
  ++changes_;
  changed_.notify_all();
  return std::exchange(spare_, std::move(mapping));
}

void SpareCube::unmap_when_unwanted(const std::stop_token& stop,
                                    std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return spare_.bytes > 0; })) {
    if (!changed_.wait_for(lock, stop, patience,
                           [this, seen = changes_] { return changes_ != seen; }))
      spare_ = {};
  }
}

}  // namespace teravox
