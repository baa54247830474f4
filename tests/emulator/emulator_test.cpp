// The emulator is worth something only if it catches what a GPU would punish.

#include <gtest/gtest.h>

#include <array>
#include <cstdlib>

#include "common/base/error.hpp"
#include "kernels/cuda/launch.cuh"

namespace teravox::gpu {
namespace {

class Emulator : public testing::Test {
 protected:
  void TearDown() override {
    memory.reset();
    workspace.reset();
    EXPECT_EQ(cudaDeviceReset(), cudaSuccess);
  }

  template <class Kernel, class... Arguments>
  cudaError_t run(Kernel kernel, Grid grid, Arguments... arguments) {
    launch(*workspace, kernel, grid, arguments...);
    return cudaStreamSynchronize(workspace->stream.get());
  }

  DeviceMemory allocate(Index bytes) {
    return workspace->arena.allocate(bytes, workspace->stream.get());
  }

  /// How many of a block's values differ from the reversed thread numbers.
  int wrongly_reversed(bool with_barrier);

  static constexpr int count = 1001;
  std::unique_ptr<Workspace> workspace = std::make_unique<Workspace>(Card{0});
  DeviceMemory memory = allocate(count * Index{sizeof(int)});
  int* values = static_cast<int*>(memory.get());
};

__global__ void reverse(int* values, bool with_barrier) {
  shared_memory<int>()[threadIdx.x] = static_cast<int>(threadIdx.x);
  if (with_barrier) __syncthreads();
  values[threadIdx.x] = shared_memory<int>()[block_threads - 1 - threadIdx.x];
}

__global__ void write_at(int* values, Index index) { values[index] = 1; }
__global__ void write_shared_at(Index index) { shared_memory<int>()[index] = 1; }
__global__ void read_quad(const int* values) { __ldg(reinterpret_cast<const float4*>(values)); }

__global__ void copy_through_shared(int* values, bool with_wait) {
  __pipeline_memcpy_async(shared_memory<int>() + threadIdx.x, values, sizeof(int));
  __pipeline_commit();
  if (with_wait) __pipeline_wait_prior(0);
  values[1] = shared_memory<int>()[threadIdx.x];
}

__global__ void barrier_for_some() {
  if (threadIdx.x < 100) __syncthreads();
}

__global__ void shuffle_for_some() {
  if (threadIdx.x % 2 == 0) __shfl_down_sync(0xffffffffU, 1, 1);
}

int Emulator::wrongly_reversed(bool with_barrier) {
  launch(*workspace, reverse, {1, block_threads * sizeof(int)},
         workspace->output.reserve<int>(block_threads), with_barrier);
  int wrong = 0;
  int wanted = block_threads;
  for (const int value : workspace->output.download<int>(block_threads))
    wrong += value == --wanted ? 0 : 1;
  return wrong;
}

TEST_F(Emulator, CatchesAMissingBarrier) {
  EXPECT_EQ(wrongly_reversed(true), 0);
  EXPECT_EQ(wrongly_reversed(false), block_threads / 2);
}

TEST_F(Emulator, CatchesACopyToSharedMemoryThatIsNotWaitedFor) {
  for (const bool with_wait : {true, false}) {
    int* const pair = workspace->output.zeroed<int>(2);
    launch(*workspace, copy_through_shared, {1, block_threads * sizeof(int)}, pair, with_wait);
    EXPECT_EQ(workspace->output.download<int>(2)[1] == 0, with_wait);
  }
}

TEST_F(Emulator, CatchesABarrierThatSomeThreadsSkip) {
  EXPECT_EQ(run(barrier_for_some, {}), cudaErrorLaunchFailure);
}

TEST_F(Emulator, CatchesAShuffleThatSomeLanesSkip) {
  EXPECT_EQ(run(shuffle_for_some, {}), cudaErrorLaunchFailure);
}

TEST_F(Emulator, CatchesAWriteJustPastTheEnd) {
  EXPECT_EQ(run(write_at, {}, values, count - 1), cudaSuccess);
  EXPECT_EQ(run(write_at, {}, values, count), cudaErrorIllegalAddress);
}

TEST_F(Emulator, CatchesAWriteJustBeforeTheStart) {
  EXPECT_EQ(run(write_at, {}, values, -1), cudaErrorIllegalAddress);
}

TEST_F(Emulator, CatchesAWriteFarPastTheEnd) {
  EXPECT_DEATH(static_cast<void>(run(write_at, {}, values, count + 5000)), "");
}

TEST_F(Emulator, CatchesAWritePastSharedMemory) {
  EXPECT_EQ(run(write_shared_at, {1, 5 * sizeof(int)}, 4), cudaSuccess);
  EXPECT_EQ(run(write_shared_at, {1, 5 * sizeof(int)}, 5), cudaErrorIllegalAddress);
}

TEST_F(Emulator, CatchesAHostReadOfDeviceMemory) {
  ASSERT_EQ(run(write_at, {}, values, 0), cudaSuccess);
  EXPECT_DEATH(std::_Exit(*static_cast<volatile int*>(values) * 0), "");
}

TEST_F(Emulator, CatchesAKernelReadingHostMemory) {
  alignas(16) const std::array<int, 4> on_host{};
  EXPECT_EQ(run(read_quad, {}, on_host.data()), cudaErrorIllegalAddress);
}

TEST_F(Emulator, CatchesAMisalignedWideLoad) {
  EXPECT_EQ(run(read_quad, {}, values + 4), cudaSuccess);
  EXPECT_EQ(run(read_quad, {}, values + 1), cudaErrorMisalignedAddress);
}

TEST_F(Emulator, CatchesAMissingSynchronisation) {
  const PinnedMemory pinned = allocate_pinned(Card{0}, sizeof(int));
  const auto* copy = reinterpret_cast<const int*>(pinned.get());
  launch(*workspace, write_at, {}, values, 0);
  ASSERT_EQ(cudaMemcpyAsync(pinned.get(), values, sizeof(int), cudaMemcpyDeviceToHost,
                            workspace->stream.get()),
            cudaSuccess);
  EXPECT_NE(*copy, 1);
  synchronize(workspace->stream.get());
  EXPECT_EQ(*copy, 1);
}

TEST_F(Emulator, EnforcesLimits) {
  EXPECT_THROW(launch(*workspace, write_at, {1, 65536}, values, 0), Error);
  EXPECT_THROW(launch(*workspace, write_at, {0}, values, 0), Error);
  EXPECT_THROW(allocate(Index{1} << 40), Error);
  EXPECT_EQ(run(write_at, {}, values, 0), cudaSuccess);
}

}  // namespace
}  // namespace teravox::gpu
