// Runs a kernel's blocks one after another, with each thread of a block as a fiber.
#pragma once

#include <cuda_runtime.h>

namespace emulator {

/// Blocks run in random order, as do the threads between two barriers or warp shuffles. Returns
/// cudaErrorLaunchFailure if some threads never reach a barrier or shuffle that others wait at, and
/// cudaErrorIllegalAddress if the kernel writes just outside its shared memory.
cudaError_t run_grid(unsigned blocks, unsigned threads, std::size_t shared_bytes,
                     const std::function<void()>& kernel);

}  // namespace emulator
