#include "common/host/thread_pool.hpp"
#include "common/base/stopwatch.hpp"

#include <tbb/info.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <tbb/global_control.h>
#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <semaphore>
#include <thread>
#include <vector>

namespace teravox {

struct ThreadPool::Arena : tbb::task_arena {
  using task_arena::task_arena;
};

ThreadPool::ThreadPool(int threads)
    : size_(std::clamp(threads, 1, usable_cores())), arena_(std::make_unique<Arena>(size_)) {}

ThreadPool::~ThreadPool() = default;

void ThreadPool::for_each(Index count, const std::function<void(Index, int)>& task) {
  std::atomic<Index> next = 0;
  std::mutex failing;
  Index first_failed = count;
  std::exception_ptr failure;
  const auto work = [&](int worker) {
    for (Index index = next++; index < count; index = next++) {
      try {
        task(index, worker);
      } catch (...) {
        next = count;
        const std::scoped_lock lock(failing);
        if (index > first_failed) return;
        first_failed = index;
        failure = std::current_exception();
      }
    }
  };
  if (const auto workers = static_cast<int>(std::min<Index>(size_, count)); workers <= 1) {
    work(0);
  } else {
    arena_->execute([&] {
      tbb::task_group group;
      for (int worker = 1; worker < workers; ++worker) group.run([&work, worker] { work(worker); });
      group.run_and_wait([&] { work(0); });
    });
  }
  if (failure) std::rethrow_exception(failure);
}

void ThreadPool::for_each_band(Range range, Index band_size,
                               const std::function<void(Range)>& task) {
  const Index bands = ceil_div(range.size(), band_size);
  for_each(bands, [&](Index band, int /*worker*/) { task(range.share(band, bands)); });
}

void ThreadPool::run(const std::function<void()>& work) { arena_->execute(work); }

void start_worker_threads(int count) {
  count = std::clamp(count, 1, usable_cores());
  {
    // A thread of the standard library can fail without ending the process, so these go first.
    std::vector<std::jthread> trial;
    for (int thread = 1; thread < count; ++thread) {
      trial.emplace_back([](const std::stop_token& stop) {
        std::binary_semaphore stopped(0);
        const std::stop_callback release(stop, [&stopped] { stopped.release(); });
        stopped.acquire();
      });
    }
  }
  static const tbb::global_control no_more(tbb::global_control::max_allowed_parallelism,
                                           static_cast<std::size_t>(count));
  static ThreadPool all(count);
  std::atomic<int> started = 0;
  const Stopwatch waiting;
  all.for_each(count, [&](Index /*index*/, int /*worker*/) {
    for (++started; started < count && waiting.seconds() < 0.2;) std::this_thread::yield();
  });
}

int usable_cores() { return tbb::info::default_concurrency(); }

}  // namespace teravox
