// A listening socket. Asio is slow to compile, so only the files that own sockets include this.
#pragma once

#include <utility>  // Asio 1.74 needs this first.

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <functional>

#include "common/base/error.hpp"
#include "common/protocol/service_url.hpp"

namespace teravox {

class Acceptor {
 public:
  using Tcp = boost::asio::ip::tcp;

  /// Binds at once. `flag` is the option that gave the address.
  Acceptor(boost::asio::io_context& context, const Address& address, const std::string& flag)
      : socket_(bound(context, address, flag)),
        endpoint_(socket_.local_endpoint()),
        retry_(context) {}

  [[nodiscard]] const Tcp::endpoint& endpoint() const { return endpoint_; }

  /// Calls `take` with each connection from now on.
  void accept(const std::function<void(Tcp::socket)>& take) {
    socket_.async_accept([this, take](boost::system::error_code error, Tcp::socket socket) {
      if (!socket_.is_open()) return;
      if (!error) {
        take(std::move(socket));
        return accept(take);
      }
      // Out of descriptors, most likely. Trying again at once would spin.
      retry_.expires_after(std::chrono::milliseconds(100));
      retry_.async_wait([this, take](boost::system::error_code /*error*/) { accept(take); });
    });
  }

  void close() {
    boost::system::error_code ignored;
    socket_.close(ignored);
  }

 private:
  static Tcp::acceptor bound(boost::asio::io_context& context, const Address& address,
                             const std::string& flag) {
    try {
      return {context, Tcp::resolver(context)
                           .resolve(address.host, std::to_string(address.port))
                           .begin()
                           ->endpoint()};
    } catch (const boost::system::system_error& error) {
      throw Error(flag + ": cannot listen on " + address.text() + ": " + error.code().message() +
                  "; choose another address, or port 0 for any free port");
    }
  }

  Tcp::acceptor socket_;
  Tcp::endpoint endpoint_;
  boost::asio::steady_timer retry_;
};

}  // namespace teravox
