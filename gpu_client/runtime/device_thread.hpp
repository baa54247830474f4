// Runs a client's tasks one at a time, and shares the device fairly among the users.
#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "common/base/stopwatch.hpp"
#include "common/transport/transport.hpp"
#include "gpu_client/runtime/local_step.hpp"

namespace teravox {

/// It acts as one thread. A long task that has given way waits on a thread of its own, so that
/// steps can be plain loops.
class DeviceThread {
 public:
  /// A task must not throw.
  using Task = std::function<void()>;

  DeviceThread();
  DeviceThread(const DeviceThread&) = delete;
  DeviceThread& operator=(const DeviceThread&) = delete;
  ~DeviceThread();

  void post(Priority priority, UserId user, Task task);

  /// Called by a task between its chunks. The interactive tasks that are waiting now go first, and
  /// then a chunk of the user who has waited longest. An interactive task gives way only once it
  /// has proved to be long.
  void give_way();

 private:
  struct Entry {
    UserId user = 0;
    bool is_interactive = false;
    Task task;  ///< Null once it has started.
    std::condition_variable resumed = {};
  };
  using Entries = std::list<Entry>;

  void work();
  /// Moves the entry whose turn it is to `running_`.
  void choose_next();
  void hand_over();

  std::mutex mutex_;
  std::condition_variable has_new_task_;
  Entries interactive_;
  Entries bulk_;
  Entries running_;
  std::size_t interactive_turns_ = 0;  ///< Left before the next chunk of bulk work.
  std::map<UserId, std::uint64_t> last_turns_;
  std::uint64_t turn_ = 0;
  Stopwatch since_start_;
  int idle_workers_ = 1;
  bool is_ending_ = false;
  std::vector<std::jthread> workers_;
};

}  // namespace teravox
