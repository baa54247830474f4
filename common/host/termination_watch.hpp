// Turns SIGTERM and SIGINT into a call on an ordinary thread.
#pragma once

#include <functional>
#include <thread>

namespace teravox {

/// Only one may exist at a time. After it, the signals are ignored so that the process can finish.
class TerminationWatch {
 public:
  explicit TerminationWatch(std::function<void()> on_signal);
  TerminationWatch(const TerminationWatch&) = delete;
  TerminationWatch& operator=(const TerminationWatch&) = delete;
  ~TerminationWatch();

 private:
  std::jthread thread_;
};

}  // namespace teravox
