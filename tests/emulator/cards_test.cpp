// With several cards, the emulator must refuse whatever is used on the wrong one, and the back end
// must never do that.

#include <gtest/gtest.h>

#include <cstdlib>
#include <thread>

#include "kernels/conformance/conformance.hpp"
#include "kernels/cuda/cuda_device.hpp"
#include "kernels/cuda/launch.cuh"

namespace teravox::gpu {
namespace {

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread runs while the environment changes.
class Cards : public testing::Test {
 protected:
  Cards() { setenv("TERAVOX_EMULATED_CARDS", "2", 1); }
  void TearDown() override {
    for (const int ordinal : {0, 1}) {
      Card{ordinal}.select();
      EXPECT_EQ(cudaDeviceReset(), cudaSuccess);
    }
    unsetenv("TERAVOX_EMULATED_CARDS");
    unsetenv("TERAVOX_EMULATED_FAULT");
  }
};

constexpr cudaError_t wrong_card = cudaErrorInvalidResourceHandle;

__global__ void read_one(const int* value) { __ldg(value); }
__global__ void write_one(int* value) { *value = 1; }

TEST_F(Cards, RefuseAnotherCardsMemory) {
  Workspace first(Card{0});
  int* const value = first.output.reserve<int>(1);
  Workspace second(Card{1});
  EXPECT_DEATH((launch(second, write_one, {}, value), synchronize(second.stream.get())), "");
  EXPECT_NE(cudaMemsetAsync(value, 0, sizeof(int), second.stream.get()), cudaSuccess);
  EXPECT_EQ(cudaFreeAsync(value, second.stream.get()), wrong_card);
  static_cast<void>(cudaGetLastError());
  launch(second, read_one, {}, value);
  EXPECT_EQ(cudaStreamSynchronize(second.stream.get()), cudaErrorIllegalAddress);
}

TEST_F(Cards, RefuseAnotherCardsStreamsAndEvents) {
  Workspace first(Card{0});
  const Event event = make_event(Card{0});
  const Workspace second(Card{1});
  EXPECT_THROW(launch(first, write_one, {}, nullptr), Error);
  EXPECT_EQ(cudaStreamSynchronize(first.stream.get()), wrong_card);
  EXPECT_EQ(cudaEventRecord(event.get(), second.stream.get()), wrong_card);
}

TEST_F(Cards, RefuseAThreadThatHasSelectedNone) {
  Card{1}.select();
  void* memory = nullptr;
  ASSERT_EQ(cudaMalloc(&memory, 16), cudaSuccess);
  std::jthread([memory] { EXPECT_EQ(cudaFree(memory), wrong_card); }).join();
  EXPECT_EQ(cudaFree(memory), wrong_card) << "the mistake should last";
}

TEST_F(Cards, AreFreedOnTheRightCardByAnyThread) {
  auto device = make_cuda_device(1);
  const Index free = device->free_memory();
  conformance::self_check(*device);
  std::jthread([cube = device->allocate_resident(8000), work = device->allocate(800)]() mutable {
    cube.reset();
    Card{0}.select();
    work.reset();
  }).join();
  EXPECT_FALSE(device->has_failed());
  std::jthread([&device] { device.reset(); }).join();
  device = make_cuda_device(1);
  EXPECT_FALSE(device->has_failed());
  EXPECT_EQ(device->free_memory(), free);
}

TEST_F(Cards, KeepAnEighthOfEachCubeForWork) {
  const auto device = make_cuda_device(0);
  const auto other = make_cuda_device(0);
  const Index free = device->free_memory();
  constexpr Index bytes = 8'000'000;
  DeviceMemory cube = device->allocate_resident(bytes);
  DeviceMemory second = device->allocate_resident(2 * bytes);
  EXPECT_EQ(free - device->free_memory(), 3 * bytes + 3 * bytes / 8);
  {
    // Work is served from the reserve, and takes nothing that another client could have had.
    const DeviceMemory work = device->allocate(3 * bytes / 8);
    EXPECT_EQ(free - other->free_memory(), 3 * bytes + 3 * bytes / 8);
  }
  second.reset();
  EXPECT_EQ(free - device->free_memory(), bytes + bytes / 8);
  EXPECT_THROW(static_cast<void>(device->allocate_resident(free)), Error);
  EXPECT_EQ(free - device->free_memory(), bytes + bytes / 8);
  cube.reset();
  EXPECT_EQ(device->free_memory(), free);
}

TEST_F(Cards, WorkWithoutMemoryPools) {
  setenv("TERAVOX_EMULATED_FAULT", "no-pools", 1);
  const auto device = make_cuda_device(1);
  const DeviceMemory cube = device->allocate_resident(8000);
  EXPECT_NO_THROW(conformance::self_check(*device));
}
// NOLINTEND(concurrency-mt-unsafe)

}  // namespace
}  // namespace teravox::gpu
