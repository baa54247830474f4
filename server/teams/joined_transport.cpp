#include "server/teams/joined_transport.hpp"

#include <fmt/format.h>

#include "common/joining/team_frames.hpp"
#include "common/transport/archive.hpp"

namespace teravox {

JoinedTransport::JoinedTransport(std::shared_ptr<Channel> channel, std::vector<int> nodes,
                                 double patience_s)
    // The team's first rank watches the others, so it is the only peer.
    : patience_s_(patience_s),
      channel_(std::move(channel)),
      heartbeat_(server_rank, 2, patience_s) {
  set_nodes(std::move(nodes), 0);
}

void JoinedTransport::send(int rank, Message message) {
  rank == server_rank ? deliver(std::move(message)) : send_frames(rank, message);
}

void JoinedTransport::send_frames(int rank, const Message& message) {
  std::vector<std::string> frames = team_frames(rank, message);
  // Nothing is read from a team while much waits to be sent to it. That it takes so much in shows
  // that it lives.
  const auto is_taken = [self = weak_from_this()] {
    if (const auto transport = self.lock()) transport->hear();
  };
  const std::scoped_lock lock(mutex_);
  if (!channel_) return;
  for (std::string& frame : frames) {
    const bool is_long = frame.size() > team_frame_bytes / 16;
    channel_->send(std::move(frame), is_long ? std::function<void()>(is_taken) : nullptr);
  }
}

Message JoinedTransport::receive(bool /*expecting*/) {
  std::unique_lock lock(mutex_);
  while (true) {
    if (heartbeat_.is_due()) {
      if (heartbeat_.silent_peer())
        return {
            MessageKind::lost, 0,
            pack(fmt::format(
                "its first rank was silent for {:g} s; check its node, or raise --client-timeout",
                patience_s_))};
      if (channel_)
        channel_->send(team_frames(rank_of_client(0), {MessageKind::beat}).front(), nullptr);
    }
    if (arrived_.wait_for(lock, std::chrono::duration<double>(heartbeat_.interval_s() / 4),
                          [this] { return !inbox_.empty(); }))
      break;
  }
  Message message = std::move(inbox_.front());
  inbox_.pop_front();
  return message;
}

void JoinedTransport::hear() {
  const std::scoped_lock lock(mutex_);
  heartbeat_.hear(rank_of_client(0));
}

void JoinedTransport::deliver(Message message) {
  {
    const std::scoped_lock lock(mutex_);
    inbox_.push_back(std::move(message));
  }
  arrived_.notify_one();
}

void JoinedTransport::hang_up() {
  const std::scoped_lock lock(mutex_);
  if (channel_) std::exchange(channel_, nullptr)->close_after_peer();
}

}  // namespace teravox
