// Runs a kernel's blocks one after another, with each thread of a block as a fiber.
#pragma once

#include <cuda_runtime.h>

namespace emulator {

/// Blocks, and the threads between two barriers or shuffles, run in shuffled order. Returns
/// cudaErrorLaunchFailure for a barrier or shuffle that some of its threads never reach, and
/// cudaErrorIllegalAddress for a write beside shared memory.
cudaError_t run_grid(unsigned blocks, unsigned threads, std::size_t shared_bytes,
                     const std::function<void()>& kernel);

}  // namespace emulator
