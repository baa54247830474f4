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

/// A stream's work. An event keeps it alive, since an event may outlast its stream.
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

/// A pool holds memory of the card beyond what its blocks use, as far as its threshold allows.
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
  /// False if no allocation starts there.
  bool remove(const void* place);
  [[nodiscard]] bool holds(const void* place, std::size_t bytes);
  void open();
  /// False if anything was written beside an allocation.
  [[nodiscard]] bool close();

 private:
  std::map<const void*, std::unique_ptr<GuardedMemory>> all_;
  const GuardedMemory* last_found_ = nullptr;
};

struct Card {
  static constexpr std::size_t bytes = std::size_t{1} << 30U;

  int ordinal = 0;
  Allocations memory;
  std::map<const void*, std::size_t> outside_pools;  ///< The sizes of what cudaMalloc gave.
  std::set<cudaMemPool_t> pools;
  std::set<cudaStream_t> streams;
  cudaError_t lasting_error = cudaSuccess;  ///< It stays until the card is reset.

  [[nodiscard]] std::size_t free_bytes() const;
  /// Runs a queue as far as a position. Only this card's memory can be reached meanwhile.
  void run(Queue& queue, std::size_t position);
  void finish_all();
};

/// Every call of the runtime holds this, so one kernel runs at a time in the whole process.
[[nodiscard]] std::unique_lock<std::recursive_mutex> lock_cards();

/// As many as TERAVOX_EMULATED_CARDS says, or one.
int card_count();
Card& card_numbered(int ordinal);
Allocations& pinned_memory();
/// The card whose work is running, or null.
Card* running_card();

/// The card that this thread has selected, or null.
Card*& selected_card();
cudaError_t& last_error();

/// What a call on the selected card returns, given its own status. It becomes the last error.
cudaError_t outcome(cudaError_t status = cudaSuccess);

/// Whether this thread has selected the card. If it has not, the call's error is set and the card
/// fails for good, so that the mistake shows even where a destructor made it.
bool is_selected(Card& card);

/// TERAVOX_EMULATED_FAULT: "old-driver", "busy", "no-pools", or the name of a file. Once that
/// exists, the last card's next kernel meets a memory error.
std::string staged_fault();

}  // namespace emulator
