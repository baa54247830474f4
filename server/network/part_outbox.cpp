#include "server/network/part_outbox.hpp"

#include "common/base/error.hpp"

namespace teravox {
namespace {

Error result_differs() {
  return Error(
      "the clients were lost while the result was being sent, and the new ones do not give the "
      "same bytes; ask again",
      Fault::unreachable);
}

}  // namespace

void PartOutbox::add(std::string part) {
  if (given_ < sent_.size()) {
    if (std::hash<std::string>()(part) != sent_[given_++]) throw result_differs();
    return;
  }
  held_bytes_ += part.size();
  held_.push_back(std::move(part));
  if (held_bytes_ > most_held_bytes || !sent_.empty()) finish();
}

void PartOutbox::start_again() {
  held_.clear();
  held_bytes_ = given_ = 0;
}

void PartOutbox::finish() {
  if (given_ < sent_.size()) throw result_differs();
  for (std::string& part : std::exchange(held_, {})) {
    sent_.push_back(std::hash<std::string>()(part));
    ++given_;
    send_(std::move(part));
  }
}

}  // namespace teravox
