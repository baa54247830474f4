// How the first rank of a team reaches a server that is no part of its job.
#pragma once

#include <functional>
#include <memory>

#include "common/transport/transport.hpp"

namespace teravox {

class Uplink {
 public:
  Uplink() = default;
  Uplink(const Uplink&) = delete;
  Uplink& operator=(const Uplink&) = delete;
  /// Gives what has been sent a moment to leave.
  virtual ~Uplink() = default;

  /// Returns the server's --client-timeout.
  [[nodiscard]] virtual double patience_s() const = 0;
  /// From now on, another thread calls `deliver` with each of the server's messages. If the server
  /// is lost before it has sent a `stop`, that thread ends the process with status 3.
  virtual void start(std::function<void(int rank, Message message)> deliver) = 0;
  /// Any thread may send. It never waits. The message's `source` must be set.
  virtual void send(Message message) = 0;
};

/// Joins a server with clients on these nodes, or throws. See Transport::nodes().
using JoinServer = std::function<std::unique_ptr<Uplink>(const std::vector<int>& nodes)>;

}  // namespace teravox
