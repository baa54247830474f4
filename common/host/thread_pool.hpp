// A share of the machine's cores, on oneTBB.
#pragma once

#include <functional>
#include <memory>

#include "common/geometry/box.hpp"

namespace teravox {

class ThreadPool {
 public:
  explicit ThreadPool(int threads);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  [[nodiscard]] int size() const { return size_; }

  /// Calls `task(index, worker)` for every index below `count`, handing them out in order. Calls
  /// that run at once have different workers, all below size(). A task's exception ends the loop
  /// and is thrown here. Of several, it is that of the lowest index, whichever came first.
  void for_each(Index count, const std::function<void(Index index, int worker)>& task);

  /// Works like for_each(), but over bands of a range that are at most `band_size` long.
  void for_each_band(Range range, Index band_size, const std::function<void(Range band)>& task);

  /// Runs work whose own parallel algorithms should keep to this pool.
  void run(const std::function<void()>& work);

 private:
  struct Arena;
  int size_;
  std::unique_ptr<Arena> arena_;
};

/// Returns the number of cores that this process may run on.
int usable_cores();

/// Starts the threads that all pools share, up to `count` with the caller's, and keeps them. oneTBB
/// would start each when it is first needed, and abort if it could not. Throws if there is no room.
void start_worker_threads(int count);

}  // namespace teravox
