// Launches every CUDA kernel, and defines what kernels may assume about their blocks.
#pragma once

#include <limits>
#include <string>
#include <type_traits>

#include "common/base/error.hpp"
#include "kernels/cuda/workspace.cuh"

#ifdef __CUDACC__
#define TERAVOX_UNROLLED _Pragma("unroll")
#define TERAVOX_NOT_UNROLLED _Pragma("unroll 1")
#else
#define TERAVOX_UNROLLED
#define TERAVOX_NOT_UNROLLED
#endif

namespace teravox::gpu {

inline constexpr int warp_size = 32;
inline constexpr int block_threads = 256;
inline constexpr int block_warps = block_threads / warp_size;

/// This many blocks must fit on a multiprocessor. Four leave each thread 64 registers and use half
/// of an A100's or H100's threads, which keeps enough loads in flight to fill the memory bus.
inline constexpr int resident_blocks = 4;
/// Use this for kernels that would spill with 64 registers and are not limited by memory.
inline constexpr int few_resident_blocks = 2;

/// Grids are one-dimensional, and every block has block_threads threads.
struct Grid {
  Index blocks = 1;
  std::size_t shared_bytes = 0;
};

/// Returns a grid with at least this many threads.
inline Grid grid_of(Index threads) { return {ceil_div(threads, block_threads)}; }

__device__ __forceinline__ Index thread_number() {
  return Index{blockIdx.x} * block_threads + threadIdx.x;
}

/// `owner` is a Workspace or a StripStream.
template <class StreamOwner, class... Parameters, class... Arguments>
void launch(StreamOwner& owner, void (*kernel)(Parameters...), Grid grid, Arguments... arguments) {
  if (grid.blocks < 1 || grid.blocks > std::numeric_limits<int>::max())
    throw Error("a CUDA grid cannot have " + std::to_string(grid.blocks) + " blocks");
  const auto blocks = static_cast<unsigned>(grid.blocks);
#ifdef __CUDACC__
  kernel<<<blocks, block_threads, grid.shared_bytes, owner.stream.get()>>>(arguments...);
#else
  emulator::launch(owner.stream.get(), blocks, block_threads, grid.shared_bytes,
                   [=] { kernel(arguments...); });
#endif
  check(cudaGetLastError(), "start a kernel");
}

/// Returns the block's shared memory, which starts unset and has the size that its Grid asked for.
template <class T>
__device__ T* shared_memory() {
#ifdef __CUDACC__
  extern __shared__ __align__(16) unsigned char bytes[];
  return reinterpret_cast<T*>(bytes);
#else
  return static_cast<T*>(emulator::shared_memory());
#endif
}

/// Holds a thread's own values. They stay in registers if every loop over them is unrolled.
template <class T, int Count>
struct Registers {
  static constexpr int size = Count;

  T values[Count];  // NOLINT(*-avoid-c-arrays): device code cannot index std::array

  __device__ T& operator[](int index) { return values[index]; }
  __device__ const T& operator[](int index) const { return values[index]; }
  /// Returns the first value and moves the others up, which serves a loop that is not unrolled.
  __device__ T pop() {
    const T first = values[0];
    TERAVOX_UNROLLED
    for (int index = 1; index < Count; ++index) values[index - 1] = values[index];
    return first;
  }
};

/// Returns the value, and forces the compiler to hold it in a register. Otherwise the compiler may
/// recompute it in every turn of a loop, which saves the register but costs several instructions.
template <class T>
__device__ __forceinline__ T held(T value) {
#ifdef __CUDACC__
  if constexpr (sizeof(T) == 8) {
    asm volatile("" : "+l"(value));
  } else if constexpr (std::is_same_v<T, float>) {
    asm volatile("" : "+f"(value));
  } else {
    asm volatile("" : "+r"(value));
  }
#endif
  return value;
}

/// CUDA's 64-bit atomics take this type and no other.
using Counter = unsigned long long;

}  // namespace teravox::gpu
