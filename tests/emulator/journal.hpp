// Records what the host asks of the emulated cards, so that a request's cost can be counted.
#pragma once

#include <cstddef>

namespace emulator {

/// If TERAVOX_EMULATED_JOURNAL names a file, appends the line "CARD EVENT BYTES" to it. The events
/// are launch, upload, download, allocation, wait, and stall, which is a wait that leaves the card
/// with no kernel to run.
void record(int card, const char* event, std::size_t bytes = 0);

}  // namespace emulator
