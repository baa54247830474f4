// The thread that runs a client's kernels.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include "gpu_client/local_step.hpp"

namespace teravox {

class DeviceThread {
 public:
  /// A task must not throw.
  using Task = std::function<void()>;

  DeviceThread();

  void post(Priority priority, Task task);

  /// Called by a bulk task between its slices. It runs the tasks that are waiting now and no later
  /// ones, so that a stream of frames cannot starve the caller.
  void run_interactive_tasks();

 private:
  void run(const std::stop_token& stop);
  static void run_first(std::deque<Task>& queue, std::unique_lock<std::mutex>& lock);

  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::deque<Task> interactive_;
  std::deque<Task> bulk_;
  std::jthread thread_;
};

}  // namespace teravox
