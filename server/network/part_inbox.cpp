#include "server/network/part_inbox.hpp"

#include <fmt/format.h>

namespace teravox {

void PartInbox::deliver(std::string part) {
  std::unique_lock lock(mutex_);
  if (asked_ > 0) {
    --asked_;
    largest_ = greater(largest_, std::ssize(part));
    parts_.push_back(std::move(part));
    arrived_.notify_one();
    return;
  }
  fault_ = Error("a part came that the service had not asked for; send one for each Ready",
                 Fault::usage);
  lock.unlock();
  cancel_.request_stop();
}

std::optional<Error> PartInbox::fault() {
  const std::scoped_lock lock(mutex_);
  return fault_;
}

std::string PartInbox::take(Index bytes_left) {
  std::unique_lock lock(mutex_);
  ask_ahead(bytes_left);
  const bool has_come =
      arrived_.wait_for(lock, cancel_.get_token(), patience_, [this] { return !parts_.empty(); });
  if (cancel_.stop_requested()) throw cancellation();
  if (!has_come)
    throw Error(fmt::format("the caller sent no part for {} s, with {} bytes still to come",
                            patience_.count(), bytes_left));
  std::string part = std::move(parts_.front());
  parts_.pop_front();
  if (part.empty())
    throw Error(fmt::format("a part was empty, with {} bytes still to come", bytes_left),
                Fault::usage);
  if (std::ssize(part) > bytes_left)
    throw Error(fmt::format("the parts have {} bytes more than the request announced",
                            std::ssize(part) - bytes_left),
                Fault::usage);
  ask_ahead(bytes_left - std::ssize(part));
  return part;
}

void PartInbox::ask_ahead(Index bytes_left) {
  constexpr Index widest_window = 3;
  // Parts are taken to be like the largest so far, so that even ones leave no Ready unanswered.
  const Index part_bytes = largest_ > 0 ? largest_ : greater<Index>(1, bytes_left);
  const Index window = clamped<Index>(max_request_bytes / part_bytes, 1, widest_window);
  for (; asked_ + std::ssize(parts_) < lesser(window, ceil_div(bytes_left, part_bytes)); ++asked_)
    send_ready_();
}

}  // namespace teravox
