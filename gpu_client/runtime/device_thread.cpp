#include "gpu_client/runtime/device_thread.hpp"

#include <algorithm>
#include <system_error>

namespace teravox {
namespace {

constexpr double longest_interactive_s = 0.1;

}  // namespace

DeviceThread::DeviceThread() {
  workers_.emplace_back([this] { work(); });
}

DeviceThread::~DeviceThread() {
  const std::scoped_lock lock(mutex_);
  is_ending_ = true;
  has_new_task_.notify_all();
}

void DeviceThread::post(Priority priority, UserId user, Task task) {
  const std::scoped_lock lock(mutex_);
  const bool is_interactive = priority == Priority::interactive;
  (is_interactive ? interactive_ : bulk_).emplace_back(user, is_interactive, std::move(task));
  if (!running_.empty()) return;
  choose_next();
  hand_over();
}

void DeviceThread::give_way() {
  std::unique_lock lock(mutex_);
  Entry& self = running_.front();
  if (self.is_interactive && since_start_.seconds() < longest_interactive_s) return;
  if (interactive_.empty() && bulk_.empty()) return;
  if (idle_workers_ == 0) {
    try {
      workers_.emplace_back([this] { work(); });
      ++idle_workers_;
    } catch (const std::system_error&) {
      return;  // Without another thread, this task keeps the device.
    }
  }
  self.is_interactive = false;
  bulk_.splice(bulk_.end(), running_);
  interactive_turns_ = interactive_.size();
  choose_next();
  hand_over();
  self.resumed.wait(lock, [&] { return !running_.empty() && &running_.front() == &self; });
}

void DeviceThread::work() {
  std::unique_lock lock(mutex_);
  while (true) {
    has_new_task_.wait(
        lock, [this] { return running_.empty() ? is_ending_ : running_.front().task != nullptr; });
    if (running_.empty()) return;
    --idle_workers_;
    Task task = std::exchange(running_.front().task, nullptr);
    since_start_.restart();
    lock.unlock();
    task();
    task = nullptr;
    lock.lock();
    ++idle_workers_;
    if (!running_.front().is_interactive) interactive_turns_ = interactive_.size();
    running_.clear();
    choose_next();
    // This thread takes a new task itself, which saves waking another.
    if (running_.empty() || !running_.front().task) hand_over();
  }
}

void DeviceThread::choose_next() {
  if (!interactive_.empty() && (interactive_turns_ > 0 || bulk_.empty())) {
    interactive_turns_ -= interactive_turns_ > 0 ? 1 : 0;
    running_.splice(running_.end(), interactive_, interactive_.begin());
  } else if (!bulk_.empty()) {
    const auto next = std::ranges::min_element(
        bulk_, {}, [this](const Entry& entry) { return last_turns_[entry.user]; });
    last_turns_[next->user] = ++turn_;
    running_.splice(running_.end(), bulk_, next);
    std::erase_if(last_turns_, [this](const auto& last) { return last.second + 1024 < turn_; });
  }
}

void DeviceThread::hand_over() {
  if (running_.empty()) {
    if (is_ending_) has_new_task_.notify_all();
  } else if (running_.front().task) {
    has_new_task_.notify_one();
  } else {
    running_.front().resumed.notify_one();
  }
}

}  // namespace teravox
