// The interface on which the kernels in this folder are written. Each kernel is compiled once for
// the CPU, where it runs on a pool of threads, and once for CUDA.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "common/base/raw_vector.hpp"
#include "common/geometry/box.hpp"

#if defined(__CUDACC__) || defined(TERAVOX_EMULATED_CUDA)
#include "kernels/cuda/launch.cuh"
#define TERAVOX_BACKEND gpu
#else
#include "common/host/thread_pool.hpp"
#define TERAVOX_BACKEND cpu
#endif

namespace teravox::TERAVOX_BACKEND {

#if defined(__CUDACC__) || defined(TERAVOX_EMULATED_CUDA)

using Resources = Workspace;
/// Neighbouring threads take neighbouring places.
inline constexpr Index places_per_item = 1;

/// A kernel that downloads nothing must call this, before on_device()'s memory is reused.
inline void finish(Workspace& workspace) { synchronize(workspace.stream.get()); }

/// Copies a list to the device. The copy is valid until the next list is uploaded.
template <class List>
const auto* on_device(Workspace& workspace, const List& values) {
  using T = typename List::value_type;
  return workspace.first_input.upload<T>(
      std::ssize(values), [&](T* pinned) { std::copy(values.begin(), values.end(), pinned); });
}

/// Calls `write(first)` to fill `count` values on the device, and returns them on the host.
template <class T, class Write>
RawVector<T> collect(Workspace& workspace, Index count, Write write) {
  write(workspace.output.reserve<T>(count));
  const std::span<const T> values = workspace.output.download<T>(count);
  return {values.begin(), values.end()};
}

/// Owns device memory for one call of a kernel. It starts unset, or as a copy of a list.
template <class T>
class DeviceArray {
 public:
  DeviceArray(Workspace& workspace, Index count)
      : stream_(workspace.stream.get()),
        count_(count),
        memory_(workspace.arena.buffer<T>(count, stream_)) {}
  DeviceArray(Workspace& workspace, std::span<const T> values)
      : DeviceArray(workspace, std::ssize(values)) {
    copy_to_card(data(), values.data(), count_ * Index{sizeof(T)}, stream_);
  }

  [[nodiscard]] T* data() { return memory_.data(); }
  /// Returns the values in host memory. The array must not be used afterwards.
  [[nodiscard]] RawVector<T> take() {
    RawVector<T> values(static_cast<std::size_t>(count_));
    copy_from_card(values.data(), data(), count_ * Index{sizeof(T)}, stream_);
    synchronize(stream_);
    return values;
  }

 private:
  cudaStream_t stream_;
  Index count_;
  DeviceBuffer<T> memory_;
};

#else

using Resources = ThreadPool;
/// A thread takes a stretch of a row, as a loop that the compiler can vectorise.
inline constexpr Index places_per_item = 4096;

inline void finish(ThreadPool& /*pool*/) {}

template <class List>
const auto* on_device(ThreadPool& /*pool*/, const List& values) {
  return values.data();
}

template <class T, class Write>
RawVector<T> collect(ThreadPool& /*pool*/, Index count, Write write) {
  RawVector<T> values(static_cast<std::size_t>(count));
  write(values.data());
  return values;
}

template <class T>
class DeviceArray {
 public:
  DeviceArray(ThreadPool& /*pool*/, Index count)
      : values_(static_cast<std::size_t>(greater<Index>(1, count))) {
    // As on a GPU, it has an address even if empty.
    values_.resize(static_cast<std::size_t>(count));
  }
  DeviceArray(ThreadPool& pool, std::span<const T> values) : DeviceArray(pool, std::ssize(values)) {
    std::copy(values.begin(), values.end(), values_.begin());
  }

  [[nodiscard]] T* data() { return values_.data(); }
  [[nodiscard]] RawVector<T> take() { return std::move(values_); }

 private:
  RawVector<T> values_;
};

#endif

#if defined(__CUDACC__) || defined(TERAVOX_EMULATED_CUDA)

template <class Visit>
__global__ void __launch_bounds__(block_threads, few_resident_blocks)
    visit_places(const Box box, const Visit visit) {
  const Index index = Index{blockIdx.x} * block_threads + threadIdx.x;
  if (index < box.volume()) visit(box.voxel_at(index));
}

/// Calls `visit(place)` on the device for every place in a box, in any order.
template <class Visit>
void for_each_place(Workspace& workspace, const Box& box, const Visit& visit) {
  if (!box.empty())
    launch(workspace, visit_places<Visit>, {ceil_div(box.volume(), block_threads)}, box, visit);
}

#else

template <class Visit>
void for_each_place(ThreadPool& pool, const Box& box, const Visit& visit) {
  if (box.empty()) return;
  const Voxel shape = box.shape();
  const Box items{{}, {ceil_div(shape.x, places_per_item), shape.y, shape.z}};
  // Each thread gets several bands, to balance the load when some places cost more.
  const Index band_size = ceil_div(items.volume(), Index{16} * pool.size());
  pool.for_each_band({0, items.volume()}, band_size, [&](Range band) {
    const Visit local = visit;  // No store can change a copy, so its fields stay in registers.
    for (Index index = band.begin; index < band.end; ++index) {
      const Voxel item = items.voxel_at(index);
      const Voxel first = box.begin + Voxel{item.x * places_per_item, item.y, item.z};
      const Index end = lesser(first.x + places_per_item, box.end.x);
      for (Index x = first.x; x < end; ++x) local(Voxel{x, first.y, first.z});
    }
  });
}

#endif

}  // namespace teravox::TERAVOX_BACKEND
