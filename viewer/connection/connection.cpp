#include "viewer/connection/connection.hpp"

#include <utility>  // Asio 1.74 needs this first.

#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <deque>
#include <fstream>
#include <limits>

#include "common/base/text.hpp"
#include "common/protocol/framing.hpp"
#include "common/protocol/stream.hpp"
#include "common/protocol/tls.hpp"

namespace teravox {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using ErrorCode = boost::system::error_code;

/// For connecting and the handshake. A request may take as long as it needs.
constexpr std::chrono::seconds patience{10};

Error unreachable(const std::string& message) { return Error(message, Fault::unreachable); }

wire::CallerMessage request_message(std::uint64_t id, const std::string& type,
                                    const std::string& body) {
  wire::CallerMessage message;
  message.mutable_request()->set_id(id);
  message.mutable_request()->set_type(type);
  message.mutable_request()->set_body(body);
  return message;
}

wire::CallerMessage cancel_message(std::uint64_t id) {
  wire::CallerMessage message;
  message.mutable_cancel()->set_id(id);
  return message;
}

}  // namespace

class Connection::Socket {
 public:
  explicit Socket(const ServiceUrl& url)
      : name_("the service at " + printable(url.address.text())) {
    const Address& address = url.address;
    ErrorCode error;
    const auto endpoints =
        tcp::resolver(context_).resolve(address.host, std::to_string(address.port), error);
    if (!error)
      error = finish([&](auto done) { asio::async_connect(stream_.socket(), endpoints, done); });
    if (error)
      throw unreachable("cannot reach " + name_ + ": " + error.message() +
                        "; check that it is running, and any ssh tunnel");
    stream_.tune();
    // A request that is sent into a dead link fails as soon as a silent one would.
    const int unacknowledged_ms = 30'000;
    ::setsockopt(stream_.socket().native_handle(), IPPROTO_TCP, TCP_USER_TIMEOUT,
                 &unacknowledged_ms, sizeof unacknowledged_ms);
    is_loopback = stream_.socket().remote_endpoint(error).address().is_loopback();
    if (!url.fingerprint.empty()) {
      secure(url.fingerprint);
    } else if (!is_loopback) {
      throw unreachable("the URL of " + name_ +
                        " has no sha256=, so its token would travel unencrypted; use the whole "
                        "URL, in quotes, or an ssh tunnel");
    }
  }

  void send(const wire::CallerMessage& message) {
    if (message.ByteSizeLong() > max_request_bytes)
      throw Error("the request is larger than the service accepts");
    const std::string frame = framed(message);
    check(finish([&](auto done) { stream_.write(asio::buffer(frame), done); }));
  }

  void post(const wire::CallerMessage& message) {
    asio::post(context_, [this, frame = framed(message)] {
      outbox_.push_back(frame);
      if (outbox_.size() == 1) write_next();
    });
  }

  void post_close() {
    asio::post(context_, [this] { stream_.close(); });
  }

  wire::ServiceMessage receive() {
    LengthPrefix prefix{};
    read(asio::buffer(prefix));
    const std::uint32_t longest = is_welcome ? std::numeric_limits<int>::max() : max_hello_bytes;
    wire::ServiceMessage message;
    if (length_in(prefix) <= longest) {
      buffer_.resize(length_in(prefix));
      read(asio::buffer(buffer_));
      if (message.ParseFromString(buffer_)) return message;
    }
    throw unreachable(name_ + " does not speak the Teravox protocol; check the port");
  }

  bool is_loopback = false;
  bool is_welcome = false;
  wire::Welcome welcome;

 private:
  /// The fingerprint is checked before the token is sent.
  void secure(const std::string& fingerprint) {
    Stream::Tls& tls = stream_.start_tls(tls_.emplace(asio::ssl::context::tlsv13_client));
    check(finish([&](auto done) {
      tls.async_handshake(asio::ssl::stream_base::client,
                          [done](ErrorCode error) { done(error, 0); });
    }));
    if (upper_case(fingerprint_of(SSL_get0_peer_certificate(tls.native_handle()))) !=
        upper_case(fingerprint)) {
      throw unreachable(name_ +
                        " has another certificate than the URL names, so it was not sent the "
                        "token; use the URL that this job wrote");
    }
  }

  /// Reads in pieces, so that a long message on a slow link is not taken for silence.
  void read(asio::mutable_buffer rest) {
    for (constexpr std::size_t piece = 1U << 18U; rest.size() > 0; rest += piece)
      check(finish([&](auto done) { stream_.read(asio::buffer(rest, piece), done); }, true));
  }

  /// Pings a silent service until it answers. Silence is counted in pings, and not by the clock, so
  /// a laptop that has slept does not give up at once.
  void run_while_answered() {
    constexpr int most_pings = 10;
    const auto patience_ms = static_cast<Index>(1000 * clamped(welcome.patience_s(), 1.0, 1e6));
    const std::chrono::milliseconds interval(patience_ms / (most_pings + 1));
    for (int pings = 0; context_.run_for(interval), !context_.stopped(); ++pings) {
      if (pings == most_pings) return stream_.close();
      wire::CallerMessage ping;
      ping.mutable_ping();
      post(ping);
    }
  }

  /// If a write fails, so does the read that is waiting.
  void write_next() {
    stream_.write(asio::buffer(outbox_.front()), [this](ErrorCode error, std::size_t /*bytes*/) {
      outbox_.pop_front();
      if (!error && !outbox_.empty()) write_next();
    });
  }

  /// Runs an asynchronous operation to its end, which is how Asio offers a time limit.
  ErrorCode finish(auto start, bool may_ping = false) {
    ErrorCode outcome = asio::error::timed_out;
    start([&outcome](ErrorCode error, const auto&) {
      if (error != asio::error::operation_aborted) outcome = error;
    });
    context_.restart();
    if (!is_welcome) context_.run_for(patience);
    if (!is_welcome && !context_.stopped()) stream_.close();
    if (may_ping && welcome.patience_s() > 0) run_while_answered();
    context_.run();
    return outcome;
  }

  void check(ErrorCode error) const {
    if (!error) return;
    if (error == asio::error::timed_out)
      throw unreachable(
          "lost " + name_ +
          ": it has stopped answering; check that it is still running, and not suspended");
    throw unreachable("lost " + name_ + ": " +
                      (error == asio::error::eof ? "it closed the connection" : error.message()) +
                      "; check that it is still running");
  }

  std::string name_;
  std::optional<asio::ssl::context> tls_;
  asio::io_context context_{1};
  Stream stream_{context_};
  std::string buffer_;
  std::deque<std::string> outbox_;
};

Connection::Connection(const ServiceUrl& url) : socket_(std::make_unique<Socket>(url)) {
  wire::CallerMessage message;
  message.mutable_hello()->set_oldest_version(protocol_version);
  message.mutable_hello()->set_newest_version(protocol_version);
  message.mutable_hello()->set_token(url.token);
  socket_->send(message);
  const wire::ServiceMessage answer = receive();
  if (!answer.has_welcome())
    throw unreachable("the service did not answer the handshake; check the port");
  socket_->is_welcome = true;
  socket_->welcome = answer.welcome();
}

Connection::~Connection() = default;

bool Connection::is_service_older() const {
  return socket_->welcome.revision() < protocol_revision;
}

bool Connection::is_loopback() const { return socket_->is_loopback; }

std::uint64_t Connection::start(const google::protobuf::MessageLite& request) {
  return start(std::string(request.GetTypeName()), request.SerializeAsString());
}

std::uint64_t Connection::start(const std::string& type, const std::string& body) {
  socket_->send(request_message(++last_id_, type, body));
  return last_id_;
}

void Connection::cancel(std::uint64_t id) { socket_->send(cancel_message(id)); }

void Connection::post_request(std::uint64_t id, const google::protobuf::MessageLite& request) {
  socket_->post(
      request_message(id, std::string(request.GetTypeName()), request.SerializeAsString()));
}

void Connection::post_cancel(std::uint64_t id) { socket_->post(cancel_message(id)); }

void Connection::post_close() { socket_->post_close(); }

wire::ServiceMessage Connection::receive() {
  wire::ServiceMessage message = socket_->receive();
  while (message.has_ping()) message = socket_->receive();
  if (message.has_failure() && message.id() == 0) throw to_error(message.failure());
  return message;
}

wire::Reply Connection::call(const google::protobuf::MessageLite& request,
                             google::protobuf::MessageLite& body, const Observer& observe) {
  const std::uint64_t id = start(request);
  while (true) {
    wire::ServiceMessage message = receive();
    if (message.id() != id) continue;
    if (message.has_failure()) throw to_error(message.failure());
    if (message.has_reply()) {
      if (!body.ParseFromString(message.reply().body()))
        throw unreachable("the service sent a malformed reply");
      return std::move(*message.mutable_reply());
    }
    if (observe) observe(message);
  }
}

ServiceUrl locate_service(const std::string& url_or_file) {
  if (url_or_file.find("://") != std::string::npos) {
    // The text is not repeated, because it may hold the token.
    if (const auto url = ServiceUrl::parse(url_or_file)) return *url;
    throw Error("--server: a URL looks like teravox://HOST:PORT/?token=TOKEN", Fault::usage);
  }
  std::ifstream file(url_or_file);
  if (!file) {
    throw unreachable(url_or_file + ": cannot read the service's URL file: " + errno_text() +
                      "; the service writes it when it is ready, and removes it when it ends");
  }
  std::string line(max_hello_bytes / 2, '\0');
  line.resize(static_cast<std::size_t>(file.read(line.data(), std::ssize(line)).gcount()));
  if (const auto url = ServiceUrl::parse(line)) return *url;
  throw unreachable(url_or_file +
                    ": the file holds no teravox:// URL; name the one given to --url-file");
}

}  // namespace teravox
