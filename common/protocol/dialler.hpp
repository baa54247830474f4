// The calling end of a connection, for a caller or a team. See stream.hpp for who may include this.
#pragma once

#include "common/protocol/stream.hpp"

#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/protocol/service_url.hpp"
#include "common/protocol/tls.hpp"

namespace teravox {

struct Dialler {
  using ErrorCode = boost::system::error_code;

  /// Connects. Beyond loopback, it throws unless the service has the certificate that the URL
  /// names.
  explicit Dialler(const ServiceUrl& url)
      : name("the service at " + printable(url.address.text())) {
    const Address& address = url.address;
    ErrorCode error;
    const auto endpoints = boost::asio::ip::tcp::resolver(context).resolve(
        address.host, std::to_string(address.port), error);
    if (!error)
      error =
          soon([&](auto done) { boost::asio::async_connect(stream.socket(), endpoints, done); });
    if (error)
      throw Error("cannot reach " + name + ": " + error.message() +
                      "; check that it is running, and any ssh tunnel",
                  Fault::unreachable);
    stream.tune();
    is_loopback = stream.socket().remote_endpoint(error).address().is_loopback();
    if (!url.fingerprint.empty()) {
      secure(url.fingerprint);
    } else if (!is_loopback) {
      throw Error(
          "the URL of " + name +
              " has no sha256=, so its token would travel unencrypted; use the whole URL, in "
              "quotes, or an ssh tunnel",
          Fault::unreachable);
    }
  }

  /// Runs an asynchronous operation to its end. `watch()` runs the context first, and may close the
  /// stream, which is how Asio offers a time limit.
  template <class Start, class Watch>
  ErrorCode finish(Start start, Watch watch) {
    ErrorCode outcome = boost::asio::error::timed_out;
    start([&outcome](ErrorCode error, const auto&) {
      if (error != boost::asio::error::operation_aborted) outcome = error;
    });
    context.restart();
    watch();
    context.run();
    return outcome;
  }
  /// This is like finish(), with the time limit of connecting and of the handshake.
  template <class Start>
  ErrorCode soon(Start start) {
    return finish(start, [this] {
      context.run_for(std::chrono::seconds(10));
      if (!context.stopped()) stream.close();
    });
  }

  [[nodiscard]] Error loss(ErrorCode error) const {
    const std::string cause =
        error == boost::asio::error::eof ? "it closed the connection" : error.message();
    return Error(
        error == boost::asio::error::timed_out
            ? "lost " + name +
                  ": it has stopped answering; check that it is still running, and not suspended"
            : "lost " + name + ": " + cause + "; check that it is still running",
        Fault::unreachable);
  }
  void check(ErrorCode error) const {
    if (error) throw loss(error);
  }

  std::string name;
  bool is_loopback = false;
  std::optional<boost::asio::ssl::context> tls = {};
  boost::asio::io_context context{1};
  Stream stream{context};

 private:
  /// The fingerprint is checked before the token is sent.
  void secure(const std::string& fingerprint) {
    Stream::Tls& layer = stream.start_tls(tls.emplace(boost::asio::ssl::context::tlsv13_client));
    check(soon([&](auto done) {
      layer.async_handshake(boost::asio::ssl::stream_base::client,
                            [done](ErrorCode error) { done(error, 0); });
    }));
    if (upper_case(fingerprint_of(SSL_get0_peer_certificate(layer.native_handle()))) !=
        upper_case(fingerprint)) {
      throw Error(
          name +
              " has another certificate than the URL names, so it was not sent the token; use "
              "the URL that this job wrote",
          Fault::unreachable);
    }
  }
};

}  // namespace teravox
