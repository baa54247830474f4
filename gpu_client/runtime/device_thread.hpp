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

/// A paused task keeps its own thread, so that steps can be plain loops, but only one task uses the
/// device at a time.
class DeviceThread {
 public:
  /// A task must not throw.
  using Task = std::function<void()>;

  DeviceThread();
  DeviceThread(const DeviceThread&) = delete;
  DeviceThread& operator=(const DeviceThread&) = delete;
  ~DeviceThread();

  void post(Priority priority, UserId user, Task task);

  /// A task calls this between its chunks, to pause while others run. The interactive tasks that
  /// are waiting now go first, and then a chunk of the user who has waited longest. An interactive
  /// task pauses only once it has proved to be long.
  void give_way();

 private:
  struct Entry {
    UserId user = 0;
    bool is_interactive = false;
    Task task;  ///< This is null once the task has started.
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
  std::size_t interactive_turns_ = 0;  ///< This many may run before the next bulk chunk.
  std::map<UserId, std::uint64_t> last_turns_;
  std::uint64_t turn_ = 0;
  Stopwatch since_start_;
  int idle_workers_ = 1;
  bool is_ending_ = false;
  std::vector<std::jthread> workers_;
};

}  // namespace teravox
