// What the local half of a step works with, on the device thread.
#pragma once

#include <atomic>
#include <functional>
#include <span>

#include "common/host/thread_pool.hpp"
#include "common/transport/transport.hpp"
#include "gpu_client/storage/holdings.hpp"
#include "gpu_client/storage/sub_cube.hpp"

namespace teravox {

struct StepContext {
  int client;
  int clients;
  Device& device;
  const std::string& device_warning;
  ThreadPool& pool;
  Holdings& holdings;
  const std::atomic<bool>& cancelled;
  const Transport& transport;

  /// Call about every 50 ms. It reports progress, lets waiting frames go first, and throws if the
  /// step has been cancelled. At a fraction of 0 it keeps the device.
  std::function<void(double fraction)> checkpoint;

  [[nodiscard]] std::shared_ptr<SubCube> cube(HoldingId id) const {
    return holdings.get<SubCube>(id);
  }

  /// Calls `work(piece)` for each piece, with a checkpoint before it.
  template <class Piece, class Work>
  void for_each(const std::vector<Piece>& pieces, Work work) const {
    for (std::size_t index = 0; index < pieces.size(); ++index) {
      checkpoint(static_cast<double>(index) / static_cast<double>(pieces.size()));
      work(pieces[index]);
    }
  }

  /// The voxels of a region that count as this client's. With a mask, none outside it can count.
  [[nodiscard]] Box share_of(const CubeBox& input) const;

  using ChunkWork = std::function<void(const VoxelView& view, const Box& chunk)>;
  /// Goes through this client's share of a region a chunk at a time. What a mask leaves out is
  /// blank in the view, or in no chunk at all.
  void for_each_chunk(const CubeBox& input, const ChunkWork& work,
                      const AxisOrder& order = memory_order) const;

  /// Blanks the values of those voxels that the region's mask leaves out.
  void apply_mask(const CubeBox& input, const std::vector<Voxel>& voxels,
                  std::span<float> values) const;

  /// The merged states that `kernel(view, chunk)` returns.
  template <class State, class Kernel>
  State reduce(const CubeBox& input, Kernel kernel) const {
    State state;
    for_each_chunk(
        input, [&](const VoxelView& view, const Box& chunk) { state.merge(kernel(view, chunk)); });
    return state;
  }
};

}  // namespace teravox
