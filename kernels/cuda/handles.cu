#include "kernels/cuda/handles.cuh"

#include <atomic>
#include <cstdio>
#include <string>

#include "common/base/error.hpp"

namespace teravox::gpu {

void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  // Taking the error keeps one that does not last from being blamed on the next launch.
  static_cast<void>(cudaGetLastError());
  throw Error(std::string("CUDA could not ") + action + ": " + cudaGetErrorString(status));
}

void report(cudaError_t status, const char* action) noexcept {
  // After a fault that lasts, every handle would report the same.
  static std::atomic<cudaError_t> last_reported = cudaSuccess;
  if (status == cudaSuccess || last_reported.exchange(status) == status) return;
  static_cast<void>(
      std::fprintf(stderr, "teravox: CUDA could not %s: %s\n", action, cudaGetErrorString(status)));
}

void Release::operator()(cudaStream_t stream) const {
  card.select_to_free();
  report(cudaStreamDestroy(stream), "end a stream");
}

void Release::operator()(cudaEvent_t event) const {
  card.select_to_free();
  report(cudaEventDestroy(event), "free an event");
}

void Release::operator()(cudaMemPool_t pool) const {
  card.select_to_free();
  report(cudaMemPoolDestroy(pool), "free its working memory");
}

void Release::operator()(std::byte* pinned) const {
  card.select_to_free();
  report(cudaFreeHost(pinned), "free pinned memory");
}

Stream make_stream(Card card) {
  card.select();
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "make a stream");
  return {stream, {card}};
}

Event make_event(Card card) {
  card.select();
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "make an event");
  return {event, {card}};
}

PinnedMemory allocate_pinned(Card card, Index bytes) {
  card.select();
  void* memory = nullptr;
  check(cudaMallocHost(&memory, static_cast<std::size_t>(bytes)), "allocate pinned memory");
  return {static_cast<std::byte*>(memory), {card}};
}

void synchronize(cudaStream_t stream) { check(cudaStreamSynchronize(stream), "finish its work"); }

void copy_to_card(void* target, const void* source, Index bytes, cudaStream_t stream) {
  check(cudaMemcpyAsync(target, source, bytes, cudaMemcpyHostToDevice, stream), "copy to the GPU");
}

void copy_from_card(void* target, const void* source, Index bytes, cudaStream_t stream) {
  check(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDeviceToHost, stream),
        "copy from the GPU");
}

}  // namespace teravox::gpu
