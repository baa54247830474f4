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

/// Owns bytes that only their device may read. Other code holds them in a typed DeviceBuffer.
using DeviceMemory = std::unique_ptr<void, std::function<void(void*)>>;

/// Writes a chunk's voxels to host memory, given the address of the first and the strides.
using VoxelFiller = std::function<void(float* first, Voxel strides)>;

/// Only one thread may use a device at a time. The device does its work in the order given.
class Device {
 public:
  /// One call of fill() may copy at most this many voxels.
  static constexpr Index max_fill_voxels = Index{1} << 22;

  /// A CPU sets `pool`, and a GPU sets `workspace`.
  struct Resources {
    ThreadPool* pool = nullptr;
    gpu::Workspace* workspace = nullptr;
  };

  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  /// Returns "cpu" or "cuda".
  [[nodiscard]] virtual std::string backend() const = 0;
  [[nodiscard]] virtual std::string description() const = 0;
  /// Returns a name that is the same for all the devices of one host that share their memory.
  [[nodiscard]] virtual std::string memory_pool() const = 0;
  [[nodiscard]] virtual Index free_memory() = 0;
  /// Returns a chunk size that a streaming kernel reads in about 50 ms or less.
  [[nodiscard]] virtual Index chunk_voxels() const = 0;
  /// Returns the most voxels that a client should borrow from other clients at a time.
  [[nodiscard]] virtual Index loan_voxels() const = 0;
  /// Returns whether a fault, such as an illegal address or a memory error, has disabled it.
  [[nodiscard]] virtual bool has_failed() { return false; }

  /// Allocates working memory.
  [[nodiscard]] virtual DeviceMemory allocate(Index bytes) = 0;
  /// Allocates memory for a cube's voxels. A GPU also reserves the cube's working memory.
  [[nodiscard]] virtual DeviceMemory allocate_resident(Index bytes) { return allocate(bytes); }
  /// Fills a chunk of a stored box from `source`. The copy may still run during the next call.
  virtual void fill(float* voxels, const Box& stored, const Box& chunk,
                    const VoxelFiller& source) = 0;
  virtual void copy_to_host(void* host, const void* device, Index bytes) = 0;

  /// Readies the calling thread to run a kernel.
  virtual Resources enter() = 0;
};

/// Copies voxels from host memory into a box that holds them.
void upload(Device& device, const VoxelView& host, const VoxelTarget& target);

}  // namespace teravox
