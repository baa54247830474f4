// A caller's connection to a service.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "common/base/error.hpp"
#include "common/protocol/envelope.pb.h"
#include "common/protocol/service_url.hpp"

namespace teravox {

/// Only one thread at a time may use a connection. It throws only Error, and the fault is
/// Fault::unreachable if the connection itself has failed.
class Connection {
 public:
  /// Connects, and completes the protocol's handshake.
  explicit Connection(const ServiceUrl& url);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  [[nodiscard]] bool is_loopback() const;
  /// An older service ignores the fields of a request that it does not know.
  [[nodiscard]] bool is_service_older() const;

  /// Sends a request, and returns the id that its messages will carry. Several may be open at once.
  std::uint64_t start(const google::protobuf::MessageLite& request);
  std::uint64_t start(const std::string& type, const std::string& body);
  /// A cancelled request still sends a last message: a failure, or its reply if it had finished.
  void cancel(std::uint64_t id);
  /// Waits for the next message of any request.
  wire::ServiceMessage receive();

  // Any thread may call these three, which never wait. They take effect while another thread is in
  // receive(). The caller chooses the ids here, so do not mix these calls with start(). Such
  // a request waits for a team without any limit.
  void post_request(std::uint64_t id, const google::protobuf::MessageLite& request);
  void post_cancel(std::uint64_t id);
  /// Makes receive() throw.
  void post_close();

  /// An observer is called with each message of a request except the last.
  using Observer = std::function<void(const wire::ServiceMessage&)>;

  /// Runs a request to its end, and parses its reply into `body`. No other request may be open.
  wire::Reply call(const google::protobuf::MessageLite& request,
                   google::protobuf::MessageLite& body, const Observer& observe = nullptr);

 private:
  class Socket;
  std::unique_ptr<Socket> socket_;
  std::uint64_t last_id_ = 0;
};

}  // namespace teravox
