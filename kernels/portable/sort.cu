#include <thrust/execution_policy.h>
#include <thrust/sort.h>

#include "kernels/portable/sort.cuh"

#if !defined(__CUDACC__) && !defined(TERAVOX_EMULATED_CUDA)
#include <thrust/system/tbb/execution_policy.h>
#endif

namespace teravox::TERAVOX_BACKEND {

#ifdef __CUDACC__
namespace {

/// Gives Thrust its temporary storage from the arena.
class ArenaAllocator {
 public:
  using value_type = char;

  explicit ArenaAllocator(Workspace& workspace) : workspace_(workspace) {}

  char* allocate(std::ptrdiff_t bytes) {
    return blocks_.emplace_back(workspace_.arena.buffer<char>(bytes, workspace_.stream.get()))
        .data();
  }
  void deallocate(char* block, std::size_t /*bytes*/) {
    std::erase_if(blocks_, [block](const auto& own) { return own.data() == block; });
  }

 private:
  Workspace& workspace_;
  std::vector<DeviceBuffer<char>> blocks_;
};

}  // namespace
#endif

void sort_by_key(Resources& resources, std::uint32_t* keys, std::uint32_t* values, Index count) {
  const auto sort = [=](const auto& policy) {
    thrust::stable_sort_by_key(policy, keys, keys + count, values);
  };
#if defined(__CUDACC__)
  ArenaAllocator allocator(resources);
  sort(thrust::cuda::par_nosync(allocator).on(resources.stream.get()));
#elif defined(TERAVOX_EMULATED_CUDA)
  emulator::enqueue(resources.stream.get(), [sort] { sort(thrust::seq); });
#else
  resources.run([&] { sort(thrust::tbb::par); });
#endif
}

}  // namespace teravox::TERAVOX_BACKEND
