#include "tests/emulator/blocks.hpp"

#include <algorithm>
#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <cstring>
#include <deque>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

#include "tests/emulator/guarded_memory.hpp"
#include "tests/emulator/traffic.hpp"

namespace emulator {
namespace {

namespace context = boost::context;

enum class State : std::uint8_t { ready, at_barrier, at_shuffle, finished };

struct Copy {
  void* target;
  const void* source;
  std::size_t bytes;
};

struct Thread {
  context::fiber fiber;
  context::fiber scheduler;
  State state = State::finished;
  unsigned mask = 0;
  unsigned distance = 0;
  std::uint32_t offered = 0;
  std::uint32_t received = 0;
  std::vector<Copy> copies;  ///< Started, and not yet waited for.
};

class Scheduler {
 public:
  bool run_block(unsigned count, const std::function<void()>& kernel) {
    kernel_ = &kernel;
    while (threads_.size() < count) start(threads_.emplace_back());
    for (unsigned index = 0; index < count; ++index) threads_[index].state = State::ready;
    // Each warp runs as far as it can before the next starts: the most that a card may reorder.
    do {
      for (const unsigned warp : shuffled((count + warp_size - 1) / warp_size)) {
        run_warp(warp * warp_size, std::min(warp_size, count - warp * warp_size));
      }
      end_of_phase();
    } while (release_barrier(count));
    if (all_are(State::finished, 0, count)) return true;
    // Fibers stuck inside the kernel are abandoned, as a card would abandon them.
    stuck_.push_back(std::exchange(threads_, {}));
    return false;
  }

  /// Called by the running thread.
  Thread& current() { return threads_[threadIdx.x]; }
  static void wait(Thread& thread, State state) {
    thread.state = state;
    thread.scheduler = std::move(thread.scheduler).resume();
  }

  std::vector<unsigned> shuffled(unsigned count) {
    std::vector<unsigned> order(count);
    std::iota(order.begin(), order.end(), 0U);
    std::ranges::shuffle(order, random_);
    return order;
  }

  GuardedMemory* shared = nullptr;

 private:
  /// A fiber serves kernel after kernel, since making one costs more than most threads do.
  void start(Thread& thread) {
    thread.fiber = context::fiber(std::allocator_arg, context::protected_fixedsize_stack(1U << 17U),
                                  [this, &thread](context::fiber&& scheduler) -> context::fiber {
                                    thread.scheduler = std::move(scheduler);
                                    while (true) {
                                      (*kernel_)();
                                      thread.copies.clear();
                                      wait(thread, State::finished);
                                    }
                                  });
  }

  [[nodiscard]] bool all_are(State state, unsigned first, unsigned count) const {
    return std::all_of(threads_.begin() + first, threads_.begin() + first + count,
                       [state](const Thread& thread) { return thread.state == state; });
  }

  void run_warp(unsigned first, unsigned count) {
    const std::vector<unsigned> lanes = shuffled(count);
    do {
      for (const unsigned lane : lanes) {
        Thread& thread = threads_[first + lane];
        if (thread.state != State::ready) continue;
        threadIdx.x = first + lane;
        thread.fiber = std::move(thread.fiber).resume();
      }
    } while (release_shuffle(first, count));
    end_of_warp();
  }

  /// Only shuffles of whole warps are supported.
  bool release_shuffle(unsigned first, unsigned count) {
    if (count != warp_size || !all_are(State::at_shuffle, first, count)) return false;
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      Thread& thread = threads_[first + lane];
      if (thread.mask != 0xffffffffU) return false;
      const unsigned source = lane + thread.distance;
      thread.received = threads_[first + (source < warp_size ? source : lane)].offered;
      thread.state = State::ready;
    }
    return true;
  }

  bool release_barrier(unsigned count) {
    if (!all_are(State::at_barrier, 0, count)) return false;
    const bool any = std::any_of(threads_.begin(), threads_.begin() + count,
                                 [](const Thread& thread) { return thread.offered != 0; });
    for (unsigned index = 0; index < count; ++index) {
      threads_[index].state = State::ready;
      threads_[index].received = any ? 1 : 0;
    }
    return true;
  }

  std::deque<Thread> threads_;
  std::deque<std::deque<Thread>> stuck_;
  const std::function<void()>* kernel_ = nullptr;
  std::minstd_rand random_;  // NOLINT(cert-msc32-c, cert-msc51-cpp): failures must repeat.
};

/// Never destroyed: unwinding a suspended fiber throws through its stack, which ASan cannot follow.
Scheduler& scheduler() {
  static auto* const instance = new Scheduler;
  return *instance;
}

}  // namespace

cudaError_t run_grid(unsigned blocks, unsigned threads, std::size_t shared_bytes,
                     const std::function<void()>& kernel) {
  GuardedMemory shared(shared_bytes);
  scheduler().shared = &shared;
  gridDim.x = blocks;
  cudaError_t status = cudaSuccess;
  for (const unsigned block : scheduler().shuffled(blocks)) {
    blockIdx.x = block;
    shared.scramble();
    if (!scheduler().run_block(threads, kernel)) {
      status = cudaErrorLaunchFailure;
      break;
    }
  }
  scheduler().shared = nullptr;
  return shared.intact() ? status : cudaErrorIllegalAddress;
}

void* shared_memory() { return scheduler().shared->data(); }

}  // namespace emulator

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
void __pipeline_memcpy_async(void* shared, const void* source, std::size_t bytes) {
  emulator::check_global_access(source, bytes);
  emulator::scheduler().current().copies.push_back({shared, source, bytes});
}

void __pipeline_wait_prior(std::size_t unfinished) {
  if (unfinished > 0) return;
  std::vector<emulator::Copy>& copies = emulator::scheduler().current().copies;
  for (const auto& [target, source, bytes] : copies) std::memcpy(target, source, bytes);
  copies.clear();
}

int __syncthreads_or(int predicate) {
  emulator::Thread& thread = emulator::scheduler().current();
  thread.offered = predicate != 0 ? 1 : 0;
  emulator::Scheduler::wait(thread, emulator::State::at_barrier);
  return static_cast<int>(thread.received);
}

void __syncthreads() { __syncthreads_or(0); }

std::uint32_t __shfl_down_sync(unsigned mask, std::uint32_t value, unsigned distance) {
  emulator::Thread& thread = emulator::scheduler().current();
  thread.mask = mask;
  thread.distance = distance;
  thread.offered = value;
  emulator::Scheduler::wait(thread, emulator::State::at_shuffle);
  return thread.received;
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
