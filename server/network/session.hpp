// One caller's conversation: the handshake, then requests and cancellations in any order.
#pragma once

#include <map>
#include <mutex>

#include "common/protocol/envelope.pb.h"
#include "server/network/channel.hpp"
#include "server/network/request_threads.hpp"

namespace teravox {

struct Service;

/// 128 random bits, as hexadecimal.
std::string make_token();

class Session final : public Conversation {
 public:
  Session(Service& service, RequestThreads& threads, std::string token,
          std::shared_ptr<Channel> channel);
  /// Cancels the requests that are still open.
  ~Session() override;

  [[nodiscard]] bool is_admitted() const override { return state_ == State::admitted; }
  void receive(const std::string& bytes) override;

 private:
  enum class State : std::uint8_t { greeting, admitted, dismissed };
  struct OpenRequests;

  void greet(const wire::Hello& hello);
  void start(wire::Request request);

  Service& service_;
  RequestThreads& threads_;
  std::string token_;
  std::shared_ptr<Channel> channel_;
  State state_ = State::greeting;
  std::shared_ptr<OpenRequests> open_;  ///< Shared with the requests, which may outlive this.
};

}  // namespace teravox
