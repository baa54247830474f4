#include "kernels/cuda/arena.cuh"

#include <string>

#include "common/base/text.hpp"
#include "common/geometry/partition.hpp"

namespace teravox::gpu {
namespace {

/// This much beyond the reserve stays in the arena between requests, until a cube needs it. A frame
/// of a cube with few channels needs more than that cube's own working memory.
constexpr Index most_spare_bytes = Index{1} << 29;

void check_allocation(cudaError_t status, Index bytes) {
  if (status != cudaSuccess)
    check(status, ("allocate " + size_text(static_cast<double>(bytes))).c_str());
}

DeviceMemory allocate_outside(Card card, Index bytes) {
  void* memory = nullptr;
  check_allocation(cudaMalloc(&memory, static_cast<std::size_t>(greater<Index>(bytes, 1))), bytes);
  return {memory, [card](void* block) {
            card.select_to_free();
            report(cudaFree(block), "free memory");
          }};
}

}  // namespace

Arena::Arena(Card card, cudaStream_t stream) : card_(card), stream_(stream) {
  // Some virtual GPUs have no pools. There every block comes from the driver.
  int has_pools = 0;
  check(cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, card.ordinal),
        "describe the GPU");
  if (has_pools == 0) return;
  cudaMemPoolProps wanted{};
  wanted.allocType = cudaMemAllocationTypePinned;
  wanted.location.type = cudaMemLocationTypeDevice;
  wanted.location.id = card.ordinal;
  cudaMemPool_t pool = nullptr;
  check(cudaMemPoolCreate(&pool, &wanted), "set up its working memory");
  pool_ = {pool, {card}};
  set_reserve(0);
}

DeviceMemory Arena::allocate(Index bytes, cudaStream_t stream) {
  if (!pool_) return allocate_outside(card_, bytes);
  void* memory = nullptr;
  const auto size = static_cast<std::size_t>(greater<Index>(bytes, 1));
  check_allocation(cudaMallocFromPoolAsync(&memory, size, pool_.get(), stream), bytes);
  return {memory, [card = card_, stream](void* block) {
            card.select_to_free();
            report(cudaFreeAsync(block, stream), "free memory");
          }};
}

DeviceMemory Arena::allocate_resident(Index bytes) {
  if (!pool_) return allocate_outside(card_, bytes);
  const Index share = working_bytes(bytes);
  trim();
  DeviceMemory voxels = allocate_outside(card_, bytes);
  claim(reserve_ + share);
  auto free_voxels = voxels.get_deleter();
  return {voxels.release(), [this, share, free_voxels](void* block) {
            free_voxels(block);
            set_reserve(reserve_ - share);
          }};
}

void Arena::claim(Index reserve) {
  // A pool takes memory only to serve a block, and then keeps it as far as its threshold. Emptying
  // it first lets one block stand for all that is missing, however the pool was divided.
  trim_to(0);
  std::uint64_t used = 0;
  check(cudaMemPoolGetAttribute(pool_.get(), cudaMemPoolAttrUsedMemCurrent, &used),
        "measure its working memory");
  const DeviceMemory missing = allocate(reserve - static_cast<Index>(used), stream_);
  set_reserve(reserve);
}

void Arena::trim_to(Index bytes) {
  if (!pool_) return;
  // Only a block whose stream has passed its last use can be given back.
  synchronize(stream_);
  check(cudaMemPoolTrimTo(pool_.get(), static_cast<std::size_t>(bytes)), "give back memory");
}

void Arena::set_reserve(Index bytes) {
  reserve_ = bytes;
  auto threshold = static_cast<std::uint64_t>(bytes + most_spare_bytes);
  report(cudaMemPoolSetAttribute(pool_.get(), cudaMemPoolAttrReleaseThreshold, &threshold),
         "reserve working memory");
}

}  // namespace teravox::gpu
