// Takes the teams that join a server, and sees each through to its end.
#pragma once

#include "server/network/listener.hpp"
#include "server/network/request_threads.hpp"
#include "server/teams/joined_transport.hpp"
#include "server/teams/team.hpp"

namespace teravox {

class JoinPort {
 public:
  struct Settings {
    Address address;
    TlsSettings tls;
    Residency::Rules rules;
    /// This runs for each team that has taken over. What it throws is logged.
    std::function<void(Job&)> prepare;
  };

  /// Teams may join as soon as this returns.
  JoinPort(Service& service, Settings settings);
  JoinPort(const JoinPort&) = delete;
  JoinPort& operator=(const JoinPort&) = delete;
  /// Tells every team to end.
  ~JoinPort();

  [[nodiscard]] ServiceUrl url() const {
    return {listener_.address(), token_, listener_.fingerprint()};
  }

 private:
  class Greeter;
  struct JoinedTeam;

  void take_on(const std::shared_ptr<JoinedTransport>& transport, const std::string& peer);
  void keep(const std::shared_ptr<JoinedTeam>& joined, const std::stop_token& ending);
  void bring_in(const std::shared_ptr<JoinedTeam>& joined, const std::stop_token& left);

  Service& service_;
  Settings settings_;
  std::string token_;
  /// A team takes over or leaves under this, so that one which has ended never takes over.
  std::mutex changing_;
  RequestThreads threads_;
  Listener listener_;
};

}  // namespace teravox
