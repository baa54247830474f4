// Gives each open request a thread. The threads mostly wait for clients, so they need no pool.
#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <mutex>
#include <stop_token>
#include <thread>

namespace teravox {

class RequestThreads {
 public:
  static constexpr std::size_t most_requests = 1024;

  /// Throws if too many requests are open, or if the service is ending. `work` must not throw.
  void start(std::stop_source cancel, std::function<void()> work);

  /// Cancels every request, waits for them, and refuses new ones.
  void finish();

 private:
  struct Running {
    std::stop_source cancel;
    std::atomic<bool> done = false;
    std::jthread thread;
  };

  std::mutex mutex_;
  std::list<Running> running_;
  bool finished_ = false;
};

}  // namespace teravox
