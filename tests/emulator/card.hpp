// The state of the emulated cards, which the runtime's calls share.
#pragma once

#include <cuda_runtime.h>

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "tests/emulator/guarded_memory.hpp"

namespace emulator {

inline constexpr cudaError_t wrong_card = cudaErrorInvalidResourceHandle;

struct Card;

/// Holds a stream's work. Events share ownership of it, since an event may outlast its stream.
struct Queue {
  std::deque<std::function<void()>> waiting;
  std::size_t finished = 0;
  std::size_t last_kernel = 0;  ///< The value of `finished` once the newest kernel has run.

  [[nodiscard]] std::size_t end() const { return finished + waiting.size(); }
};

}  // namespace emulator

// NOLINTBEGIN(readability-identifier-naming): these are CUDA's names.

struct CUstream_st {
  emulator::Card* card;
  std::shared_ptr<emulator::Queue> queue = std::make_shared<emulator::Queue>();
};

struct CUevent_st {
  emulator::Card* card;
  std::shared_ptr<emulator::Queue> queue = nullptr;
  std::size_t position = 0;
};

/// A pool keeps freed memory for reuse. A wait trims it to `threshold`, or to what is in use.
struct CUmemPoolHandle_st {
  emulator::Card* card;
  std::map<const void*, std::size_t> blocks = {};
  std::size_t used = 0;
  std::size_t held = 0;
  std::size_t threshold = 0;

  void trim_to(std::size_t bytes) { held = std::max(used, std::min(held, bytes)); }
};

// NOLINTEND(readability-identifier-naming)

namespace emulator {

class Allocations {
 public:
  void* add(std::size_t bytes, bool is_open);
  /// Returns false if no allocation starts at `place`.
  bool remove(const void* place);
  [[nodiscard]] bool holds(const void* place, std::size_t bytes);
  void open();
  /// Forbids access again. Returns false if anything was written just outside an allocation.
  [[nodiscard]] bool close();

 private:
  std::map<const void*, std::unique_ptr<GuardedMemory>> all_;
  const GuardedMemory* last_found_ = nullptr;
};

struct Card {
  /// Returns the number in TERAVOX_EMULATED_MEMORY, or 1 GiB if that is not set.
  static std::size_t bytes();

  int ordinal = 0;
  Allocations memory;
  std::map<const void*, std::size_t> outside_pools;  ///< The size of each cudaMalloc allocation.
  std::set<cudaMemPool_t> pools;
  std::set<cudaStream_t> streams;
  cudaError_t lasting_error = cudaSuccess;  ///< This stays until the card is reset.

  [[nodiscard]] std::size_t free_bytes() const;
  /// Runs a queue up to `position`. Meanwhile this card's memory is accessible, and no other's is.
  void run(Queue& queue, std::size_t position);
  void finish_all();
};

/// Calls of the runtime hold this lock, so one kernel runs at a time in the whole process.
[[nodiscard]] std::unique_lock<std::recursive_mutex> lock_cards();

/// Returns the number in TERAVOX_EMULATED_CARDS, or 1 if that is not set.
int card_count();
Card& card_numbered(int ordinal);
Allocations& pinned_memory();
/// Returns the card whose work is running, or null.
Card* running_card();

/// Returns the card that this thread has selected, or null.
Card*& selected_card();
cudaError_t& last_error();

/// Returns the selected card's lasting error, or else `status`. A failure becomes the last error.
cudaError_t outcome(cudaError_t status = cudaSuccess);

/// Returns whether this thread has selected the card. If not, it sets the last error and the card's
/// lasting error, so that the mistake shows even if a destructor made it.
bool is_selected(Card& card);

/// Returns the fault that TERAVOX_EMULATED_FAULT asks for: "old-driver", "busy", "no-pools" or a
/// file name. Once that file exists, the last card's next kernel fails with an ECC error.
std::string staged_fault();

}  // namespace emulator
