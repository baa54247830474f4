// The server's end of the link to a team that has joined it.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>

#include "common/transport/heartbeat.hpp"
#include "server/network/channel.hpp"

namespace teravox {

class JoinedTransport final : public Transport,
                              public std::enable_shared_from_this<JoinedTransport> {
 public:
  JoinedTransport(std::shared_ptr<Channel> channel, std::vector<int> nodes, double patience_s);

  [[nodiscard]] int rank() const override { return server_rank; }
  [[nodiscard]] int clients() const override { return static_cast<int>(nodes().size()); }
  [[nodiscard]] std::span<std::byte> node_buffer(int /*client*/) const override { return {}; }
  void send(int rank, Message message) override;
  Message receive(bool expecting) override;

  /// Notes a sign of life.
  void hear();
  void deliver(Message message);
  /// Closes the connection once what was sent has left. Later messages go nowhere.
  void hang_up();

 private:
  void send_frames(int rank, const Message& message);

  double patience_s_;
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::shared_ptr<Channel> channel_;
  std::deque<Message> inbox_;
  Heartbeat heartbeat_;
};

}  // namespace teravox
