#include "server/network/request_threads.hpp"

#include "common/base/error.hpp"

namespace teravox {

void RequestThreads::start(std::stop_source cancel, std::function<void()> work) {
  const std::scoped_lock lock(mutex_);
  if (finished_) throw Error("the service is shutting down", Fault::unreachable);
  running_.remove_if([](const Running& request) { return request.done.load(); });
  if (running_.size() >= most_requests) {
    throw Error("the service is busy with " + std::to_string(most_requests) +
                " requests; try again when some have ended");
  }
  std::list<Running> added(1);
  Running& request = added.front();
  request.cancel = std::move(cancel);
  request.thread = std::jthread([&request, work = std::move(work)]() mutable {
    work();
    work = nullptr;
    request.done = true;
  });
  running_.splice(running_.end(), added);
}

void RequestThreads::finish() {
  std::list<Running> running;
  {
    const std::scoped_lock lock(mutex_);
    finished_ = true;
    running.swap(running_);
  }
  for (Running& request : running) request.cancel.request_stop();
}

}  // namespace teravox
