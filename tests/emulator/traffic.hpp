// Counts what a card's memory would be asked to do. The n-th access of each lane since its warp
// last waited at a barrier counts as one instruction, which is right where the lanes do not
// diverge.
#pragma once

#include <cstddef>
#include <functional>

namespace emulator {

struct Traffic {
  double loads = 0;         ///< By whole warps, through __ldg.
  double loaded_bytes = 0;  ///< That their lanes asked for.
  double sectors = 0;       ///< Of 32 bytes, that they touched.
  /// The different sectors that each block touched between two barriers. Lanes may diverge for
  /// this.
  double block_sectors = 0;
  double atomics = 0;       ///< By whole warps.
  double atomic_turns = 0;  ///< The lanes of the busiest of 32 banks go one after another.
};

/// Nothing else may use the emulator meanwhile.
Traffic traffic_of(const std::function<void()>& work);

void note_load(const void* place, std::size_t bytes);
void end_of_warp();
/// Every thread of the running block has ended, or come to a barrier.
void end_of_phase();

}  // namespace emulator
