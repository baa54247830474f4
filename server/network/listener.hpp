// The network thread serves TCP with length-prefixed messages, and catches the signals to stop.
#pragma once

#include <memory>
#include <stop_token>

#include "common/protocol/service_url.hpp"
#include "server/network/channel.hpp"

namespace teravox {

struct TlsSettings {
  bool on_loopback = false;      ///< Other addresses always use TLS.
  std::string certificate_file;  ///< If it is empty, a new certificate is made.
  std::string key_file;
};

class Listener {
 public:
  /// Binds at once, so that a port in use is reported before any cube is loaded. SIGINT and SIGTERM
  /// request a stop on `ending`. So does end-of-file on `lifeline`, unless that is -1.
  Listener(const Address& address, const TlsSettings& tls, const std::stop_source& ending,
           int lifeline, const std::string& flag = "--listen");
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  /// Gives the connections a moment to write what they have queued.
  ~Listener();

  /// Returns the address with the chosen port, and with this host's name if it listens everywhere.
  [[nodiscard]] Address address() const;
  [[nodiscard]] bool is_loopback() const;
  /// Returns the certificate's fingerprint, which is empty without TLS.
  [[nodiscard]] const std::string& fingerprint() const;

  void accept(ConversationFactory start_conversation);

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace teravox
