// Counts the memory accesses that kernels would make on a real card. After each barrier, the nth
// accesses of all the lanes of a warp count as one instruction. That is correct only if the lanes
// do not diverge.
#pragma once

#include <cstddef>
#include <functional>

namespace emulator {

struct Traffic {
  double loads = 0;         ///< The __ldg instructions, counted once for each warp.
  double loaded_bytes = 0;  ///< The bytes that the lanes asked for in those loads.
  double sectors = 0;       ///< The 32-byte sectors that each load touched, summed.
  /// The distinct sectors that each block touched between two barriers, summed. This count is
  /// correct even if lanes diverge.
  double block_sectors = 0;
  double atomics = 0;       ///< The atomic instructions, counted once for each warp.
  double atomic_turns = 0;  ///< The lanes on the busiest of 32 banks, summed. They take turns.
};

/// Returns the traffic that `work` causes. Nothing else may use the emulator meanwhile.
Traffic traffic_of(const std::function<void()>& work);

void note_load(const void* place, std::size_t bytes);
void end_of_warp();
/// Is called when every thread of the running block has ended or reached a barrier.
void end_of_phase();

}  // namespace emulator
