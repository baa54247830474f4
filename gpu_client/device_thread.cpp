#include "gpu_client/device_thread.hpp"

namespace teravox {

DeviceThread::DeviceThread() : thread_([this](const std::stop_token& stop) { run(stop); }) {}

void DeviceThread::post(Priority priority, Task task) {
  {
    const std::scoped_lock lock(mutex_);
    (priority == Priority::interactive ? interactive_ : bulk_).push_back(std::move(task));
  }
  posted_.notify_one();
}

void DeviceThread::run_interactive_tasks() {
  std::unique_lock lock(mutex_);
  for (std::size_t waiting = interactive_.size(); waiting > 0; --waiting)
    run_first(interactive_, lock);
}

void DeviceThread::run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (posted_.wait(lock, stop, [this] { return !interactive_.empty() || !bulk_.empty(); })) {
    // A bulk task starts with a checkpoint, so the interactive ones still go first.
    run_first(bulk_.empty() ? interactive_ : bulk_, lock);
  }
}

void DeviceThread::run_first(std::deque<Task>& queue, std::unique_lock<std::mutex>& lock) {
  Task task = std::move(queue.front());
  queue.pop_front();
  lock.unlock();
  task();
  task = nullptr;
  lock.lock();
}

}  // namespace teravox
