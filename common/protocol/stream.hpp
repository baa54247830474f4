// A TCP socket with or without TLS, for both ends of a connection. Asio is slow to compile, so only
// the few files that own sockets include this.
#pragma once

#include <utility>  // Asio 1.74 needs this first.

#include <netinet/tcp.h>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/write.hpp>
#include <functional>
#include <optional>

namespace teravox {

class Stream {
 public:
  using Socket = boost::asio::ip::tcp::socket;
  using Tls = boost::asio::ssl::stream<Socket&>;
  using Done = std::function<void(boost::system::error_code error, std::size_t bytes)>;

  explicit Stream(boost::asio::io_context& context) : socket_(context) {}
  explicit Stream(Socket socket) : socket_(std::move(socket)) {}
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  [[nodiscard]] Socket& socket() { return socket_; }
  /// Once the TLS handshake is done, everything on the stream is encrypted.
  Tls& start_tls(boost::asio::ssl::context& context) { return tls_.emplace(socket_, context); }

  void read(boost::asio::mutable_buffer buffer, Done done) {
    tls_ ? boost::asio::async_read(*tls_, buffer, std::move(done))
         : boost::asio::async_read(socket_, buffer, std::move(done));
  }
  void write(boost::asio::const_buffer buffer, Done done) {
    tls_ ? boost::asio::async_write(*tls_, buffer, std::move(done))
         : boost::asio::async_write(socket_, buffer, std::move(done));
  }

  /// Makes the socket send without delay, and notice within half a minute if the peer's machine has
  /// gone. Errors are ignored, since the socket works without these settings.
  void tune() {
    const auto set = [this](int level, int option, int value) {
      ::setsockopt(socket_.native_handle(), level, option, &value, sizeof value);
    };
    set(IPPROTO_TCP, TCP_NODELAY, 1);
    set(SOL_SOCKET, SO_KEEPALIVE, 1);
    set(IPPROTO_TCP, TCP_KEEPIDLE, 10);
    set(IPPROTO_TCP, TCP_KEEPINTVL, 5);
    set(IPPROTO_TCP, TCP_KEEPCNT, 4);
  }
  void close() {
    boost::system::error_code ignored;
    socket_.close(ignored);
  }

 private:
  Socket socket_;
  std::optional<Tls> tls_;
};

}  // namespace teravox
