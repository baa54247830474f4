// Names the Thrust policy. The algorithms beside this file are written once and take it as an
// argument: TBB in the CPU back end, a CUDA stream under nvcc, and sequential in the emulator.
#pragma once

#if defined(__CUDACC__)

#include <thrust/system/cuda/execution_policy.h>

namespace teravox {
template <class Algorithm>
void with_thrust(cudaStream_t stream, Algorithm algorithm) {
  algorithm(thrust::cuda::par_nosync.on(stream));
}
}  // namespace teravox

#elif defined(TERAVOX_EMULATED_CUDA)

#include <cuda_runtime.h>
#include <thrust/execution_policy.h>

namespace teravox {
template <class Algorithm>
void with_thrust(cudaStream_t stream, Algorithm algorithm) {
  emulator::enqueue(stream, [algorithm] { algorithm(thrust::seq); });
}
}  // namespace teravox

#else

#include <thrust/system/tbb/execution_policy.h>

#include "common/host/thread_team.hpp"

namespace teravox {
template <class Algorithm>
void with_thrust(ThreadTeam& team, Algorithm algorithm) {
  team.run([&] { algorithm(thrust::tbb::par); });
}
}  // namespace teravox

#endif
