// The emulated runtime's calls for cards, streams, events and launches. A stream runs only when it
// is waited for.

#include <algorithm>
#include <filesystem>
#include <utility>

#include "tests/emulator/blocks.hpp"
#include "tests/emulator/card.hpp"
#include "tests/emulator/journal.hpp"
#include "tests/emulator/traffic.hpp"

// NOLINTBEGIN(readability-identifier-naming): these are CUDA's names.

using namespace emulator;

namespace {

cudaError_t wait_for(Card& card, Queue& queue, std::size_t position) {
  const bool has_work = queue.finished < position;
  card.run(queue, position);
  const bool stays_busy = std::ranges::any_of(card.streams, [](cudaStream_t stream) {
    return stream->queue->finished < stream->queue->last_kernel;
  });
  if (has_work) record(card.ordinal, stays_busy ? "wait" : "stall");
  for (const cudaMemPool_t pool : card.pools) pool->trim_to(pool->threshold);
  return outcome();
}

}  // namespace

const char* cudaGetErrorString(cudaError_t status) {
  switch (status) {
    case cudaSuccess:
      return "no error";
    case cudaErrorMemoryAllocation:
      return "out of memory";
    case cudaErrorInvalidConfiguration:
      return "the launch is beyond the card's limits";
    case cudaErrorDevicesUnavailable:
      return "the card is busy or unavailable";
    case cudaErrorECCUncorrectable:
      return "uncorrectable ECC error";
    case cudaErrorInvalidResourceHandle:
      return "memory, a stream or an event was used while its card was not selected";
    case cudaErrorIllegalAddress:
      return "a kernel went out of bounds";
    case cudaErrorMisalignedAddress:
      return "a kernel made a misaligned access";
    case cudaErrorLaunchFailure:
      return "some threads never reached a barrier or shuffle";
    default:
      return "invalid argument";
  }
}

cudaError_t cudaGetLastError() { return std::exchange(last_error(), cudaSuccess); }

cudaError_t cudaDriverGetVersion(int* version) {
  *version = staged_fault() == "old-driver" ? 11040 : 13000;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  if (staged_fault() == "old-driver") return cudaErrorInsufficientDriver;
  if (card_count() == 0) return cudaErrorNoDevice;
  *count = card_count();
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int ordinal) {
  const auto lock = lock_cards();
  if (ordinal < 0 || ordinal >= card_count()) return cudaErrorInvalidDevice;
  if (staged_fault() == "busy") return cudaErrorDevicesUnavailable;
  selected_card() = &card_numbered(ordinal);
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int ordinal) {
  *properties = {.name = "emulated",
                 .uuid = {{static_cast<char>(ordinal)}},
                 .major = 7,
                 .minor = 5,
                 .multiProcessorCount = 1};
  return ordinal < card_count() ? cudaSuccess : cudaErrorInvalidDevice;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr /*attribute*/, int /*ordinal*/) {
  *value = staged_fault() == "no-pools" ? 0 : 1;
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize() {
  const auto lock = lock_cards();
  if (selected_card() == nullptr) return outcome(wrong_card);
  selected_card()->finish_all();
  return outcome();
}

cudaError_t cudaDeviceReset() {
  const auto lock = lock_cards();
  if (selected_card() == nullptr) return outcome(wrong_card);
  selected_card()->lasting_error = last_error() = cudaSuccess;
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  const auto lock = lock_cards();
  if (selected_card() == nullptr) return outcome(wrong_card);
  *stream = new CUstream_st{selected_card()};
  selected_card()->streams.insert(*stream);
  return outcome();
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  const auto lock = lock_cards();
  Card& card = *stream->card;
  if (!is_selected(card)) return wrong_card;
  card.run(*stream->queue, stream->queue->end());
  card.streams.erase(stream);
  delete stream;
  return outcome();
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  const auto lock = lock_cards();
  if (!is_selected(*stream->card)) return wrong_card;
  return wait_for(*stream->card, *stream->queue, stream->queue->end());
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event) {
  const auto lock = lock_cards();
  if (!is_selected(*stream->card) || !is_selected(*event->card)) return wrong_card;
  if (event->queue)
    stream->queue->waiting.emplace_back([at = *event] { at.card->run(*at.queue, at.position); });
  return outcome();
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  const auto lock = lock_cards();
  if (selected_card() == nullptr) return outcome(wrong_card);
  *event = new CUevent_st{selected_card()};
  return outcome();
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  const auto lock = lock_cards();
  if (!is_selected(*event->card)) return wrong_card;
  delete event;
  return outcome();
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  const auto lock = lock_cards();
  if (!is_selected(*event->card) || !is_selected(*stream->card)) return wrong_card;
  *event = {event->card, stream->queue, stream->queue->end()};
  return outcome();
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  const auto lock = lock_cards();
  if (!is_selected(*event->card)) return wrong_card;
  return event->queue ? wait_for(*event->card, *event->queue, event->position) : outcome();
}

// NOLINTEND(readability-identifier-naming)

namespace emulator {

void enqueue(cudaStream_t stream, std::function<void()> work) {
  const auto lock = lock_cards();
  Card& card = *stream->card;
  if (!is_selected(card)) return;
  record(card.ordinal, "launch");
  stream->queue->waiting.emplace_back([&card, work = std::move(work)] {
    if (card.ordinal == card_count() - 1 && std::filesystem::exists(staged_fault()))
      card.lasting_error = cudaErrorECCUncorrectable;
    if (card.lasting_error == cudaSuccess) work();
  });
  stream->queue->last_kernel = stream->queue->end();
}

void launch(cudaStream_t stream, unsigned blocks, unsigned threads, std::size_t shared_bytes,
            std::function<void()> kernel) {
  if (blocks == 0 || blocks > 0x7fffffffU || threads == 0 || threads > 1024 ||
      shared_bytes > std::size_t{48} * 1024) {
    last_error() = cudaErrorInvalidConfiguration;
    return;
  }
  enqueue(stream, [=, kernel = std::move(kernel)] {
    const cudaError_t status = run_grid(blocks, threads, shared_bytes, kernel);
    if (status != cudaSuccess) running_card()->lasting_error = status;
  });
}

void check_global_access(const void* place, std::size_t bytes) {
  note_load(place, bytes);
  Card& card = *running_card();
  // Sizes of loads are powers of two.
  if ((reinterpret_cast<std::uintptr_t>(place) & (bytes - 1)) != 0)
    card.lasting_error = cudaErrorMisalignedAddress;
  if (!card.memory.holds(place, bytes)) card.lasting_error = cudaErrorIllegalAddress;
}

}  // namespace emulator
