// The two halves of a connection: a Channel moves bytes, and a Conversation interprets them.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include "common/base/error.hpp"

namespace teravox {

/// Any thread may use a channel, even after the caller has gone.
class Channel {
 public:
  Channel() = default;
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  virtual ~Channel() = default;

  /// Queues a framed message. `done` is called when it has been written, or never will be.
  virtual void send(std::string frame, std::function<void()> done) = 0;
  /// Closes once all that is queued has been written.
  virtual void close() = 0;
  /// Gives the peer a moment to close first. Closing while it still sends would reset the
  /// connection, and it might lose the last messages.
  virtual void close_after_peer() { close(); }
  /// Returns the caller's address.
  [[nodiscard]] virtual std::string peer() const = 0;
};

/// Only the network thread calls a conversation, which is destroyed when the connection ends.
class Conversation {
 public:
  Conversation() = default;
  Conversation(const Conversation&) = delete;
  Conversation& operator=(const Conversation&) = delete;
  virtual ~Conversation() = default;

  /// Until the caller is admitted, it may send only a short message, and only for a short time.
  [[nodiscard]] virtual bool is_admitted() const = 0;
  virtual void receive(const std::string& message) = 0;
  /// Tells the caller the reason, and closes the connection.
  virtual void dismiss(const Error& reason) = 0;
};

using ConversationFactory = std::function<std::unique_ptr<Conversation>(std::shared_ptr<Channel>)>;

}  // namespace teravox
