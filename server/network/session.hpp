// One caller's conversation: the handshake, then requests and cancellations in any order.
#pragma once

#include <map>
#include <mutex>

#include "common/protocol/envelope.pb.h"
#include "server/network/channel.hpp"
#include "server/network/request_threads.hpp"
#include "server/network/users.hpp"

namespace teravox {

struct Service;

struct Tokens {
  std::string owner;
  std::string guest;
};

class Session final : public Conversation {
 public:
  /// A request is open until its reply has been written, so this also bounds a slow reader's queue.
  static constexpr std::size_t most_open_requests = 64;

  Session(Service& service, RequestThreads& threads, Tokens tokens,
          std::shared_ptr<Channel> channel);
  /// Cancels the requests that are still open, and frees the user's temporary cubes.
  ~Session() override;

  [[nodiscard]] bool is_admitted() const override { return state_ == State::admitted; }
  void receive(const std::string& bytes) override;
  void dismiss(const Error& reason) override;

 private:
  enum class State : std::uint8_t { greeting, admitted, dismissed };
  struct OpenRequests;

  void greet(const wire::Hello& hello);
  void start(wire::Request request);

  Service& service_;
  RequestThreads& threads_;
  Tokens tokens_;
  User user_;
  std::shared_ptr<Channel> channel_;
  State state_ = State::greeting;
  std::shared_ptr<OpenRequests> open_;  ///< The requests share this, and may outlive the session.
};

}  // namespace teravox
