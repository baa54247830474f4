// A client's memory on its card: its cubes, and the arena from which all else is allocated.
#pragma once

#include "kernels/api/device_buffer.hpp"
#include "kernels/cuda/handles.cuh"

namespace teravox::gpu {

/// The arena is a CUDA memory pool. It reserves a cube's working memory as soon as the cube is
/// allocated, so that no later cube or other program can take it. Its blocks are reused without a
/// call to the driver. It grows past the reserve if the card has room.
class Arena {
 public:
  /// `stream` is the one on which the arena is resized.
  Arena(Card card, cudaStream_t stream);

  [[nodiscard]] Card card() const { return card_; }

  /// Returns a block for the work that is queued on `stream` from now until the block is freed.
  [[nodiscard]] DeviceMemory allocate(Index bytes, cudaStream_t stream);
  template <class T>
  [[nodiscard]] DeviceBuffer<T> buffer(Index count, cudaStream_t stream) {
    return {allocate(count * Index{sizeof(T)}, stream), count};
  }
  /// Allocates a cube's voxels outside the arena, and enlarges the reserve while they live.
  [[nodiscard]] DeviceMemory allocate_resident(Index bytes);
  /// Gives back to the card what is neither in use nor reserved.
  void trim() { trim_to(reserve_); }

 private:
  void claim(Index reserve);
  void trim_to(Index bytes);
  void set_reserve(Index bytes);

  Card card_;
  cudaStream_t stream_;
  std::unique_ptr<CUmemPoolHandle_st, Release> pool_;  ///< It is null on a card without pools.
  Index reserve_ = 0;
};

}  // namespace teravox::gpu
