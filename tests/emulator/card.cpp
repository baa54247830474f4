#include "tests/emulator/card.hpp"

#include <array>
#include <cstdlib>
#include <utility>

namespace emulator {
namespace {

Card* running = nullptr;

std::string setting(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): tests set it first.
  return value == nullptr ? "" : value;
}

}  // namespace

void* Allocations::add(std::size_t bytes, bool is_open) {
  auto memory = std::make_unique<GuardedMemory>(bytes);
  memory->set_open(is_open);
  void* const place = memory->data();
  all_.emplace(place, std::move(memory));
  return place;
}

bool Allocations::remove(const void* place) {
  last_found_ = nullptr;
  return all_.erase(place) == 1;
}

bool Allocations::holds(const void* place, std::size_t bytes) {
  if (last_found_ != nullptr && last_found_->holds(place, bytes)) return true;
  const auto after = all_.upper_bound(place);
  if (after == all_.begin()) return false;
  last_found_ = std::prev(after)->second.get();
  return last_found_->holds(place, bytes);
}

void Allocations::open() {
  for (auto& [place, memory] : all_) memory->set_open(true);
}

bool Allocations::close() {
  bool intact = true;
  for (auto& [place, memory] : all_) {
    intact = intact && memory->intact();
    memory->set_open(false);
  }
  return intact;
}

std::size_t Card::bytes() {
  const std::string given = setting("TERAVOX_EMULATED_MEMORY");
  return given.empty() ? std::size_t{1} << 30U : std::stoul(given);
}

std::size_t Card::free_bytes() const {
  std::size_t free = bytes();
  for (const auto& [place, size] : outside_pools) free -= size;
  for (const cudaMemPool_t pool : pools) free -= pool->held;
  return free;
}

void Card::run(Queue& queue, std::size_t position) {
  if (queue.finished >= position) return;
  // A stream that waits for an event runs the event's stream from within its own work.
  const bool is_outermost = std::exchange(running, this) == nullptr;
  if (is_outermost) memory.open();
  for (; queue.finished < position; ++queue.finished) {
    queue.waiting.front()();
    queue.waiting.pop_front();
  }
  if (!is_outermost) return;
  if (!memory.close()) lasting_error = cudaErrorIllegalAddress;
  running = nullptr;
}

void Card::finish_all() {
  for (const cudaStream_t stream : streams) run(*stream->queue, stream->queue->end());
}

std::unique_lock<std::recursive_mutex> lock_cards() {
  static std::recursive_mutex mutex;
  return std::unique_lock(mutex);
}

int card_count() {
  const std::string count = setting("TERAVOX_EMULATED_CARDS");
  return count.empty() ? 1 : std::stoi(count);
}

Card& card_numbered(int ordinal) {
  static std::array<Card, 16> cards;
  Card& card = cards.at(static_cast<std::size_t>(ordinal));
  card.ordinal = ordinal;
  return card;
}

Allocations& pinned_memory() {
  static Allocations pinned;
  return pinned;
}

Card* running_card() { return running; }

Card*& selected_card() {
  thread_local Card* selected = nullptr;
  return selected;
}

cudaError_t& last_error() {
  thread_local cudaError_t error = cudaSuccess;
  return error;
}

cudaError_t outcome(cudaError_t status) {
  const Card* const card = selected_card();
  if (card != nullptr && card->lasting_error != cudaSuccess) status = card->lasting_error;
  if (status != cudaSuccess) last_error() = status;
  return status;
}

bool is_selected(Card& card) {
  if (selected_card() == &card) return true;
  last_error() = card.lasting_error = wrong_card;
  return false;
}

std::string staged_fault() { return setting("TERAVOX_EMULATED_FAULT"); }

}  // namespace emulator
