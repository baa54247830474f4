// The emulated runtime's calls that allocate, free and copy.

#include <cstring>

#include "tests/emulator/card.hpp"
#include "tests/emulator/journal.hpp"

// NOLINTBEGIN(readability-identifier-naming): these are CUDA's names.

using namespace emulator;

namespace {

/// Null if the place is in no card's memory.
Card* card_holding(const void* place, std::size_t bytes) {
  for (int ordinal = 0; ordinal < card_count(); ++ordinal) {
    if (card_numbered(ordinal).memory.holds(place, bytes)) return &card_numbered(ordinal);
  }
  return nullptr;
}

/// Whether a place is in the memory of the card that this thread has selected.
bool is_on_selected_card(const void* place, std::size_t bytes) {
  Card* const card = card_holding(place, bytes);
  return card != nullptr && is_selected(*card);
}

}  // namespace

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  const auto lock = lock_cards();
  if (selected_card() == nullptr) return outcome(wrong_card);
  *free = selected_card()->free_bytes();
  *total = Card::bytes();
  return outcome();
}

cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  const auto lock = lock_cards();
  Card* const card = selected_card();
  if (card == nullptr) return outcome(wrong_card);
  if (bytes > card->free_bytes()) return outcome(cudaErrorMemoryAllocation);
  record(card->ordinal, "allocation", bytes);
  *memory = card->memory.add(bytes, false);
  card->outside_pools[*memory] = bytes;
  return outcome();
}

/// Freeing waits for the whole card, as it does on a real one.
cudaError_t cudaFree(void* memory) {
  const auto lock = lock_cards();
  if (!is_on_selected_card(memory, 1)) return outcome(wrong_card);
  Card& card = *selected_card();
  card.finish_all();
  if (card.outside_pools.erase(memory) == 0) return outcome(cudaErrorInvalidValue);
  card.memory.remove(memory);
  return outcome();
}

cudaError_t cudaMallocHost(void** memory, std::size_t bytes) {
  const auto lock = lock_cards();
  if (selected_card() == nullptr) return outcome(wrong_card);
  record(selected_card()->ordinal, "allocation", bytes);
  *memory = pinned_memory().add(bytes, true);
  return outcome();
}

cudaError_t cudaFreeHost(void* memory) {
  const auto lock = lock_cards();
  if (selected_card() == nullptr) return outcome(wrong_card);
  selected_card()->finish_all();
  return outcome(pinned_memory().remove(memory) ? cudaSuccess : cudaErrorInvalidValue);
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* wanted) {
  const auto lock = lock_cards();
  Card& card = card_numbered(wanted->location.id);
  if (!is_selected(card)) return wrong_card;
  *pool = new CUmemPoolHandle_st{&card};
  card.pools.insert(*pool);
  return outcome();
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  const auto lock = lock_cards();
  if (!is_selected(*pool->card)) return wrong_card;
  pool->card->pools.erase(pool);
  delete pool;
  return outcome();
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  const auto lock = lock_cards();
  if (attribute != cudaMemPoolAttrReleaseThreshold) return outcome(cudaErrorInvalidValue);
  pool->threshold = *static_cast<std::uint64_t*>(value);
  return outcome();
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  const auto lock = lock_cards();
  if (attribute != cudaMemPoolAttrUsedMemCurrent) return outcome(cudaErrorInvalidValue);
  *static_cast<std::uint64_t*>(value) = pool->used;
  return outcome();
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, std::size_t bytes) {
  const auto lock = lock_cards();
  pool->trim_to(bytes);
  return outcome();
}

cudaError_t cudaMallocFromPoolAsync(void** memory, std::size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  const auto lock = lock_cards();
  Card& card = *pool->card;
  if (!is_selected(card) || !is_selected(*stream->card)) return wrong_card;
  if (const std::size_t needed = pool->used + bytes; needed > pool->held) {
    if (needed - pool->held > card.free_bytes()) return outcome(cudaErrorMemoryAllocation);
    record(card.ordinal, "allocation", needed - pool->held);
    pool->held = needed;
  }
  pool->used += bytes;
  *memory = card.memory.add(bytes, false);
  pool->blocks[*memory] = bytes;
  return outcome();
}

cudaError_t cudaFreeAsync(void* memory, cudaStream_t stream) {
  const auto lock = lock_cards();
  Card& card = *stream->card;
  if (!is_selected(card) || !is_on_selected_card(memory, 1)) return outcome(wrong_card);
  for (const cudaMemPool_t pool : card.pools) {
    const auto block = pool->blocks.extract(memory);
    if (block.empty()) continue;
    pool->used -= block.mapped();
    stream->queue->waiting.emplace_back([&card, memory] { card.memory.remove(memory); });
    return outcome();
  }
  return outcome(cudaErrorInvalidValue);
}

cudaError_t cudaMemsetAsync(void* memory, int byte, std::size_t bytes, cudaStream_t stream) {
  const auto lock = lock_cards();
  if (!is_selected(*stream->card)) return wrong_card;
  if (!is_on_selected_card(memory, bytes)) return outcome(cudaErrorInvalidValue);
  stream->queue->waiting.emplace_back([=] { std::memset(memory, byte, bytes); });
  return outcome();
}

cudaError_t cudaMemcpyAsync(void* target, const void* source, std::size_t bytes,
                            cudaMemcpyKind kind, cudaStream_t stream) {
  const auto lock = lock_cards();
  if (!is_selected(*stream->card)) return wrong_card;
  if (bytes == 0) return outcome();
  const bool to_device = kind != cudaMemcpyDeviceToHost;
  const bool from_device = kind != cudaMemcpyHostToDevice;
  if (is_on_selected_card(target, bytes) != to_device ||
      is_on_selected_card(source, bytes) != from_device) {
    return outcome(cudaErrorInvalidValue);
  }
  stream->queue->waiting.emplace_back([=] { std::memcpy(target, source, bytes); });
  if (to_device == from_device) return outcome();
  record(stream->card->ordinal, to_device ? "upload" : "download", bytes);
  // Only pinned memory is read or written after the call returns.
  if (!pinned_memory().holds(to_device ? source : target, bytes))
    stream->card->run(*stream->queue, stream->queue->end());
  return outcome();
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* copy, cudaStream_t stream) {
  const auto lock = lock_cards();
  const auto& [from, to, corner, extent, kind] = *copy;
  if (extent.width > from.pitch || corner.x + extent.width > to.pitch ||
      extent.height > from.ysize || corner.y + extent.height > to.ysize) {
    return outcome(cudaErrorInvalidValue);
  }
  for (std::size_t z = 0; z < extent.depth; ++z) {
    for (std::size_t y = 0; y < extent.height; ++y) {
      const std::size_t target = ((corner.z + z) * to.ysize + corner.y + y) * to.pitch + corner.x;
      const cudaError_t status =
          cudaMemcpyAsync(static_cast<char*>(to.ptr) + target,
                          static_cast<char*>(from.ptr) + (z * from.ysize + y) * from.pitch,
                          extent.width, kind, stream);
      if (status != cudaSuccess) return status;
    }
  }
  return outcome();
}

// NOLINTEND(readability-identifier-naming)
