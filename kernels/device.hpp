// Computation on one sub-cube: what the CPU and CUDA back ends both offer.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "common/rendering/sub_frame.hpp"
#include "common/statistics/binning.hpp"
#include "common/statistics/counts.hpp"
#include "common/statistics/moments.hpp"
#include "common/statistics/selection.hpp"
#include "kernels/voxel_view.hpp"

namespace teravox {

/// Memory that only its device may read. It must not outlive the device.
using DeviceMemory = std::unique_ptr<void, std::function<void(void*)>>;

template <class T>
T* data_of(const DeviceMemory& memory) {
  return static_cast<T*>(memory.get());
}

/// Writes a chunk's voxels to host memory, given the place of the first and the strides.
using VoxelSource = std::function<void(float* first, Voxel strides)>;

/// Device memory for the values inside a bracket. They arrive in no particular order, and if there
/// are more than `room`, what the memory holds is of no use.
struct CandidateSpace {
  float* values = nullptr;
  Index room = 0;
};

struct RayCast {
  VoxelView view;
  const ValueRange* bricks = nullptr;  ///< From summarize_bricks().
  Box part;  ///< Only the samples that these voxels own count. The view holds their halo too.
  Lattice lattice;
  Range rows;
  const Shading* shading = nullptr;
  const std::atomic<bool>* cancelled = nullptr;  ///< Once set, the result may be unfinished.
};

/// Used by one thread at a time. A region lies within its view, and blanks count in nothing.
class Device {
 public:
  /// The most voxels that one fill() may bring.
  static constexpr Index max_fill_voxels = Index{1} << 22;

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
  [[nodiscard]] virtual Index slice_voxels() const = 0;

  [[nodiscard]] virtual DeviceMemory allocate(Index bytes) = 0;
  /// Sets a chunk of a stored box. The transfer may overlap the next call's source.
  virtual void fill(float* voxels, const Box& stored, const Box& chunk,
                    const VoxelSource& source) = 0;
  virtual void copy_to_host(void* host, const void* device, Index bytes) = 0;

  virtual Moments moments(const VoxelView& view, const Box& region) = 0;
  /// One entry for each z of the region.
  virtual std::vector<Moments> channel_moments(const VoxelView& view, const Box& region) = 0;
  /// One count for each slot of the BinFinder.
  virtual Counts histogram(const VoxelView& view, const Box& region, const Binning& binning) = 0;

  virtual std::vector<float> gather(const VoxelView& view, const std::vector<Voxel>& positions) = 0;
  virtual BracketCounts bracket(const VoxelView& view, const Box& region, Measure measure,
                                Bracket bracket, CandidateSpace candidates) = 0;
  virtual Counts count_keys(const VoxelView& view, const Box& region, Measure measure,
                            KeyWindow window) = 0;
  virtual TorbenCounts torben(const VoxelView& view, const Box& region, TorbenGuess guess) = 0;

  /// A ValueRange for each brick of the view's BrickGrid.
  virtual DeviceMemory summarize_bricks(const VoxelView& view) = 0;
  virtual SubFrame cast_rays(const RayCast& cast) = 0;
  /// Layers are given front to back.
  virtual SubFrame blend(const std::vector<SubFrame>& layers) = 0;
};

}  // namespace teravox
