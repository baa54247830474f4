// Emulates the part of CUDA that Teravox uses, for g++ without a GPU. It is stricter than a card:
// the host cannot touch device memory, streams run as late as they may, and threads run in random
// order. A host thread must select a card before it uses that card's memory, streams or events.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming, *-avoid-c-arrays):
// these are CUDA's names and layouts.

#define __global__
#define __device__
#define __forceinline__ inline
#define __launch_bounds__(threads, blocks)

enum cudaError_t : std::uint16_t {
  cudaSuccess = 0,
  cudaErrorInvalidValue = 1,
  cudaErrorMemoryAllocation = 2,
  cudaErrorInvalidConfiguration = 9,
  cudaErrorInsufficientDriver = 35,
  cudaErrorDevicesUnavailable = 46,
  cudaErrorNoDevice = 100,
  cudaErrorInvalidDevice = 101,
  cudaErrorECCUncorrectable = 214,
  cudaErrorInvalidResourceHandle = 400,
  cudaErrorIllegalAddress = 700,
  cudaErrorMisalignedAddress = 716,
  cudaErrorLaunchFailure = 719,
};

enum cudaMemcpyKind : std::uint8_t {
  cudaMemcpyHostToDevice = 1,
  cudaMemcpyDeviceToHost = 2,
  cudaMemcpyDeviceToDevice = 3,
};

using cudaStream_t = struct CUstream_st*;
using cudaEvent_t = struct CUevent_st*;
using cudaMemPool_t = struct CUmemPoolHandle_st*;
inline constexpr unsigned cudaStreamNonBlocking = 1;
inline constexpr unsigned cudaEventDisableTiming = 2;

struct cudaDeviceProp {
  char name[256];
  struct {
    char bytes[16];
  } uuid;
  int major;
  int minor;
  int multiProcessorCount;
};

enum cudaDeviceAttr : std::uint8_t { cudaDevAttrMemoryPoolsSupported = 115 };
enum cudaMemAllocationType : std::uint8_t { cudaMemAllocationTypePinned = 1 };
enum cudaMemLocationType : std::uint8_t { cudaMemLocationTypeDevice = 1 };
enum cudaMemPoolAttr : std::uint8_t {
  cudaMemPoolAttrReleaseThreshold = 4,
  cudaMemPoolAttrUsedMemCurrent = 7,
};

struct cudaMemPoolProps {
  cudaMemAllocationType allocType;
  struct {
    cudaMemLocationType type;
    int id;
  } location;
};

struct cudaPitchedPtr {
  void* ptr;
  std::size_t pitch;
  std::size_t xsize;
  std::size_t ysize;
};
struct cudaPos {
  std::size_t x;
  std::size_t y;
  std::size_t z;
};
struct cudaExtent {
  std::size_t width;
  std::size_t height;
  std::size_t depth;
};
struct cudaMemcpy3DParms {
  cudaPitchedPtr srcPtr;
  cudaPitchedPtr dstPtr;
  cudaPos dstPos;
  cudaExtent extent;
  cudaMemcpyKind kind;
};

inline cudaPitchedPtr make_cudaPitchedPtr(void* memory, std::size_t pitch, std::size_t width,
                                          std::size_t height) {
  return {memory, pitch, width, height};
}
inline cudaPos make_cudaPos(std::size_t x, std::size_t y, std::size_t z) { return {x, y, z}; }
inline cudaExtent make_cudaExtent(std::size_t width, std::size_t height, std::size_t depth) {
  return {width, height, depth};
}

const char* cudaGetErrorString(cudaError_t status);
[[nodiscard]] cudaError_t cudaGetLastError();
[[nodiscard]] cudaError_t cudaGetDeviceCount(int* count);
[[nodiscard]] cudaError_t cudaSetDevice(int ordinal);
[[nodiscard]] cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int ordinal);
[[nodiscard]] cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int ordinal);
[[nodiscard]] cudaError_t cudaDriverGetVersion(int* version);
[[nodiscard]] cudaError_t cudaDeviceSynchronize();
[[nodiscard]] cudaError_t cudaDeviceReset();
[[nodiscard]] cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total);
[[nodiscard]] cudaError_t cudaMalloc(void** memory, std::size_t bytes);
[[nodiscard]] cudaError_t cudaFree(void* memory);
[[nodiscard]] cudaError_t cudaMallocHost(void** memory, std::size_t bytes);
[[nodiscard]] cudaError_t cudaFreeHost(void* memory);
[[nodiscard]] cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* wanted);
[[nodiscard]] cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool);
[[nodiscard]] cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute,
                                                  void* value);
[[nodiscard]] cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute,
                                                  void* value);
[[nodiscard]] cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, std::size_t bytes);
[[nodiscard]] cudaError_t cudaMallocFromPoolAsync(void** memory, std::size_t bytes,
                                                  cudaMemPool_t pool, cudaStream_t stream);
[[nodiscard]] cudaError_t cudaFreeAsync(void* memory, cudaStream_t stream);
[[nodiscard]] cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags);
[[nodiscard]] cudaError_t cudaStreamDestroy(cudaStream_t stream);
[[nodiscard]] cudaError_t cudaStreamSynchronize(cudaStream_t stream);
[[nodiscard]] cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event);
[[nodiscard]] cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags);
[[nodiscard]] cudaError_t cudaEventDestroy(cudaEvent_t event);
[[nodiscard]] cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream);
[[nodiscard]] cudaError_t cudaEventSynchronize(cudaEvent_t event);
[[nodiscard]] cudaError_t cudaMemsetAsync(void* memory, int byte, std::size_t bytes,
                                          cudaStream_t stream);
[[nodiscard]] cudaError_t cudaMemcpyAsync(void* target, const void* source, std::size_t bytes,
                                          cudaMemcpyKind kind, cudaStream_t stream);
[[nodiscard]] cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* copy, cudaStream_t stream);

namespace emulator {

inline constexpr unsigned warp_size = 32;

/// Queues work that may touch device memory.
void enqueue(cudaStream_t stream, std::function<void()> work);
/// Queues a kernel. A launch that exceeds the card's limits sets the last error instead.
void launch(cudaStream_t stream, unsigned blocks, unsigned threads, std::size_t shared_bytes,
            std::function<void()> kernel);

void* shared_memory();
/// Fails the running kernel unless these bytes are aligned and lie in device memory.
void check_global_access(const void* place, std::size_t bytes);

void note_atomic(const void* place);

struct Coordinate {
  unsigned x;
};

}  // namespace emulator

// One kernel runs at a time in the whole process, so these need not be thread-local.
inline emulator::Coordinate threadIdx;
inline emulator::Coordinate blockIdx;
inline emulator::Coordinate gridDim;

struct float4 {
  float x;
  float y;
  float z;
  float w;
};

/// Copies from device to shared memory. The copy is delayed until the thread waits for it.
void __pipeline_memcpy_async(void* shared, const void* source, std::size_t bytes);
inline void __pipeline_commit() {}
void __pipeline_wait_prior(std::size_t unfinished);

inline float __saturatef(float value) { return value > 0 ? std::fmin(value, 1.0F) : 0; }

void __syncthreads();
int __syncthreads_or(int predicate);
std::uint32_t __shfl_down_sync(unsigned mask, std::uint32_t value, unsigned distance);

template <class T>
T __ldg(const T* place) {
  emulator::check_global_access(place, sizeof(T));
  return *place;
}

/// The emulator switches threads only at barriers and shuffles, so a plain addition is atomic.
template <class T>
T atomicAdd(T* place, T amount) {
  emulator::note_atomic(place);
  const T before = *place;
  *place += amount;
  return before;
}

// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming, *-avoid-c-arrays)
