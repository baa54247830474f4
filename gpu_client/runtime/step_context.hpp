// What the local half of a step works with, on the device thread.
#pragma once

#include <atomic>
#include <functional>
#include <span>

#include "common/host/thread_pool.hpp"
#include "common/transport/transport.hpp"
#include "gpu_client/storage/holdings.hpp"
#include "gpu_client/storage/streamed_store.hpp"
#include "gpu_client/storage/sub_cube.hpp"

namespace teravox {

struct StepContext {
  int client;
  int clients;
  Device& device;
  const std::string& device_warning;
  ThreadPool& pool;
  Holdings& holdings;
  PinPool& pins;
  const std::atomic<bool>& cancelled;
  const Transport& transport;

  /// Call this about every 50 ms. It reports progress, pauses to let waiting steps run, and throws
  /// if the step has been cancelled. At a fraction of 0 it does not pause.
  Checkpoint checkpoint;

  [[nodiscard]] std::shared_ptr<SubCube> cube(HoldingId id) const {
    return holdings.get<SubCube>(id);
  }

  /// Makes a store whose voxels start unset.
  [[nodiscard]] std::unique_ptr<VoxelStore> make_store(const Box& box,
                                                       const Storage& storage) const;
  /// Returns a checkpoint for a stretch of the step, which reports no more progress than
  /// `fraction`.
  [[nodiscard]] Checkpoint checkpoint_at(double fraction) const {
    return [this, fraction](double part) { checkpoint(part > 0 ? greater(fraction, 1e-9) : 0); };
  }

  /// Calls `work(piece)` for each piece, with a checkpoint before it.
  template <class Piece, class Work>
  void for_each(const std::vector<Piece>& pieces, Work work) const {
    for (std::size_t index = 0; index < pieces.size(); ++index) {
      checkpoint(static_cast<double>(index) / static_cast<double>(pieces.size()));
      work(pieces[index]);
    }
  }

  /// Returns this client's voxels of a box. With a mask, they are also cut to the mask's extent.
  [[nodiscard]] Box share_of(const CubeBox& input) const;

  using ChunkWork = std::function<void(const VoxelView& view, const Box& chunk)>;
  /// Goes through this client's share of a box a chunk at a time. A voxel that the mask leaves out
  /// is either blank in the view, or in no chunk at all.
  void for_each_chunk(const CubeBox& input, const ChunkWork& work,
                      const AxisOrder& order = memory_order) const;

  /// Blanks the values of those voxels that the input's mask leaves out.
  void apply_mask(const CubeBox& input, const std::vector<Voxel>& voxels,
                  std::span<float> values) const;

  /// Calls `kernel(view, chunk)` for each chunk, and merges the states that it returns.
  template <class State, class Kernel>
  State reduce(const CubeBox& input, Kernel kernel) const {
    State state;
    for_each_chunk(
        input, [&](const VoxelView& view, const Box& chunk) { state.merge(kernel(view, chunk)); });
    return state;
  }
};

}  // namespace teravox
