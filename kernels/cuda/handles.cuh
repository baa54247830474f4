// Owners of CUDA's handles, and the checking of its calls.
#pragma once

#include <cuda_runtime.h>

#include <memory>

#include "common/base/host_device.hpp"

namespace teravox::gpu {

/// Throws an Error that names the action, unless the status is success.
void check(cudaError_t status, const char* action);

/// Destructors call this, as they cannot throw. A lasting fault will fail the next check().
void report(cudaError_t status, const char* action) noexcept;

/// Names a GPU by its number in this process. CUDA applies each call to the card that the calling
/// thread selected last, or to card 0 if it has selected none.
struct Card {
  int ordinal = 0;

  void select() const { check(cudaSetDevice(ordinal), "select the GPU"); }
  /// Destructors call this, because they may run on any thread.
  void select_to_free() const noexcept { report(cudaSetDevice(ordinal), "select the GPU"); }
};

/// Frees a handle on the card that it belongs to.
struct Release {
  Card card;

  void operator()(cudaStream_t stream) const;
  void operator()(cudaEvent_t event) const;
  void operator()(cudaMemPool_t pool) const;
  void operator()(std::byte* pinned) const;
};

using Stream = std::unique_ptr<CUstream_st, Release>;
using Event = std::unique_ptr<CUevent_st, Release>;
using PinnedMemory = std::unique_ptr<std::byte, Release>;

Stream make_stream(Card card);
Event make_event(Card card);
PinnedMemory allocate_pinned(Card card, Index bytes);

void synchronize(cudaStream_t stream);
/// If the host memory is not pinned, these two return only once they have finished with it.
void copy_to_card(void* target, const void* source, Index bytes, cudaStream_t stream);
void copy_from_card(void* target, const void* source, Index bytes, cudaStream_t stream);

}  // namespace teravox::gpu
