// One CPU or GPU: its memory, and the resources that its kernels run with.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "kernels/api/voxel_view.hpp"

namespace teravox {

class ThreadPool;
namespace gpu {
struct Workspace;
}

/// Bytes that only their device may read. Other code holds them in a DeviceBuffer, which has a
/// type.
using DeviceMemory = std::unique_ptr<void, std::function<void(void*)>>;

/// Writes a chunk's voxels to host memory, given the place of the first and the strides.
using VoxelFiller = std::function<void(float* first, Voxel strides)>;

/// Used by one thread at a time. What it is given to do happens in order.
class Device {
 public:
  /// The most voxels that one fill() may bring.
  static constexpr Index max_fill_voxels = Index{1} << 22;

  /// One of the two is set.
  struct Resources {
    ThreadPool* pool = nullptr;
    gpu::Workspace* workspace = nullptr;
  };

  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  /// "cpu" or "cuda".
  [[nodiscard]] virtual std::string backend() const = 0;
  [[nodiscard]] virtual std::string description() const = 0;
  /// Equal for devices on one host that draw on the same memory.
  [[nodiscard]] virtual std::string memory_pool() const = 0;
  [[nodiscard]] virtual Index free_memory() = 0;
  /// About as many voxels as a streaming kernel reads in 50 ms at the most.
  [[nodiscard]] virtual Index chunk_voxels() const = 0;
  /// The most voxels that a client should borrow from the others at a time.
  [[nodiscard]] virtual Index loan_voxels() const = 0;
  /// Whether a fault has left the device unusable, as an illegal address or a memory error does.
  [[nodiscard]] virtual bool has_failed() { return false; }

  /// Working memory.
  [[nodiscard]] virtual DeviceMemory allocate(Index bytes) = 0;
  /// Memory for a cube's voxels. A GPU reserves that cube's working memory with it.
  [[nodiscard]] virtual DeviceMemory allocate_resident(Index bytes) { return allocate(bytes); }
  /// Sets a chunk of a stored box. The transfer may overlap the next call's source.
  virtual void fill(float* voxels, const Box& stored, const Box& chunk,
                    const VoxelFiller& source) = 0;
  virtual void copy_to_host(void* host, const void* device, Index bytes) = 0;

  /// Readies the calling thread to run a kernel.
  virtual Resources enter() = 0;
};

/// Copies voxels from host memory into a box that holds them.
void upload(Device& device, const VoxelView& host, const VoxelTarget& target);

}  // namespace teravox
