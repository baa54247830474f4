// The kernel that moves particles through a flow.
#pragma once

#include <span>

#include "common/geometry/particle.hpp"
#include "kernels/api/kernel.hpp"
#include "kernels/api/voxel_view.hpp"

namespace teravox {

/// Finds the flow bricks that a device holds of a streamed flow. They lie one after another along
/// z, each with the voxels of all its flow cells.
struct FlowBricks {
  struct Entry {
    Index brick = -1;
    Index slot = 0;
  };
  /// Rows along x are the longest, since a disk reads a whole page for each.
  TERAVOX_HOST_DEVICE static constexpr Voxel cells() { return {32, 16, 16}; }

  /// This is a hash table, with a power of two of entries and some of them free. It is null for a
  /// resident flow.
  const Entry* entries = nullptr;
  Index size = 0;

  /// Each axis takes 20 bits.
  TERAVOX_HOST_DEVICE static Index brick_of(Voxel cell) {
    return cell.x / cells().x + (cell.y / cells().y << 20) + (cell.z / cells().z << 40);
  }
  static Box cells_of(Index brick) {
    constexpr Index mask = (Index{1} << 20) - 1;
    const Voxel first{(brick & mask) * cells().x, (brick >> 20 & mask) * cells().y,
                      (brick >> 40) * cells().z};
    return {first, first + cells()};
  }
  /// Returns the entry that has this brick, or else the free one in which it belongs.
  [[nodiscard]] TERAVOX_HOST_DEVICE Index entry_of(Index brick) const {
    auto place =
        static_cast<Index>(scrambled(static_cast<std::uint64_t>(brick)) >> 1U) & (size - 1);
    while (entries[place].brick != brick && entries[place].brick >= 0)
      place = (place + 1) & (size - 1);
    return place;
  }
};

/// The part of a flow that a device holds.
struct Flow {
  static constexpr int most_components = 6;

  struct Component {
    const float* voxels = nullptr;
    Index first = 0;  ///< This is the offset that voxel 0, 0, 0 has, or would have.
    Index row = 0;
    Index plane = 0;

    static Component of(const VoxelView& view) {
      return {view.voxels, view.stored.offset_of({}), view.stored.strides().y,
              view.stored.strides().z};
    }
    [[nodiscard]] TERAVOX_HOST_DEVICE const float* at(Voxel voxel) const {
      return voxels + (first + voxel.x + voxel.y * row + voxel.z * plane);
    }
  };

  /// These are the velocities along x, y and z. An unsteady flow has three more, of the next step.
  Component components[most_components];  // NOLINT(*-avoid-c-arrays): device code indexes it.
  bool is_unsteady = false;
  Box cells;
  /// A flow cell reaches this far, which is 0 along an axis of one voxel.
  Voxel reach{1, 1, 1};
  FlowBricks bricks = {};

  /// Turns a flow cell into the place of its first voxel. Returns false if the device lacks it.
  TERAVOX_HOST_DEVICE bool locate(Voxel& cell) const {
    if (!cells.contains(cell)) return false;
    if (bricks.entries == nullptr) return true;
    const FlowBricks::Entry entry = bricks.entries[bricks.entry_of(FlowBricks::brick_of(cell))];
    constexpr Voxel side = FlowBricks::cells();
    cell = {cell.x % side.x, cell.y % side.y, cell.z % side.z + entry.slot * (side.z + 1)};
    return entry.brick >= 0;
  }
};

namespace kernel {

/// Moves each particle until its fate changes, it needs a flow cell that the device lacks, or it
/// has taken `most_steps`. Both spans are in the host's memory. Unless `points` is empty, it has
/// room for `most_steps` of each particle, and gets the end of each step that was taken.
inline Kernel<void(const Flow& flow, const TraceRule& rule, Index most_steps,
                   std::span<Particle> particles, std::span<LinePoint> points)>
    advance_particles{"advance particles"};

}  // namespace kernel
}  // namespace teravox
