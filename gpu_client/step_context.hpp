// What the local half of a step works with, on the device thread.
#pragma once

#include <atomic>
#include <functional>

#include "common/host/thread_team.hpp"
#include "gpu_client/holdings.hpp"
#include "gpu_client/sub_cube.hpp"

namespace teravox {

struct StepContext {
  int client;
  int clients;
  Device& device;
  ThreadTeam& team;
  Holdings& holdings;
  const std::atomic<bool>& cancelled;

  /// Call about every 50 ms. It reports progress, lets waiting frames go first, and throws if the
  /// step has been cancelled.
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

  /// Calls `work(view, slice)` for this client's share of a region, a slice at a time.
  template <class Work>
  void for_each_slice(const Region& region, Work work) const {
    const std::shared_ptr<SubCube> part = cube(region.cube);
    for_each(cut_into_pieces(part->share_of(region.box), device.slice_voxels()),
             [&](const Box& slice) { work(part->view(), slice); });
  }

  /// The merged states that `kernel(view, slice)` returns.
  template <class State, class Kernel>
  State reduce(const Region& region, Kernel kernel) const {
    State state;
    for_each_slice(
        region, [&](const VoxelView& view, const Box& slice) { state.merge(kernel(view, slice)); });
    return state;
  }
};

}  // namespace teravox
