#include "viewer/connection/connection.hpp"

#include <utility>  // Asio 1.74 needs this first.

#include <boost/asio/post.hpp>
#include <deque>
#include <limits>

#include "common/protocol/dialler.hpp"
#include "common/protocol/framing.hpp"

namespace teravox {
namespace {

namespace asio = boost::asio;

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

class Connection::Socket : public Dialler {
 public:
  explicit Socket(const ServiceUrl& url) : Dialler(url) {
    // A request that is sent into a dead link fails as soon as a silent one would.
    const int unacknowledged_ms = 30'000;
    ::setsockopt(stream.socket().native_handle(), IPPROTO_TCP, TCP_USER_TIMEOUT, &unacknowledged_ms,
                 sizeof unacknowledged_ms);
  }

  void send(const wire::CallerMessage& message) {
    if (message.ByteSizeLong() > max_request_bytes)
      throw Error("the request is larger than the service accepts");
    const std::string frame = framed(message);
    await([&](auto done) { stream.write(asio::buffer(frame), done); });
  }

  void post(const wire::CallerMessage& message) {
    asio::post(context, [this, frame = framed(message)] {
      outbox_.push_back(frame);
      if (outbox_.size() == 1) write_next();
    });
  }

  void post_close() {
    asio::post(context, [this] { stream.close(); });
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
    throw unreachable(name + " does not speak the Teravox protocol; check the port");
  }

  bool is_welcome = false;
  wire::Welcome welcome;

 private:
  /// Reads in pieces, so that a long message on a slow link is not taken for silence.
  void read(asio::mutable_buffer rest) {
    for (constexpr std::size_t piece = 1U << 18U; rest.size() > 0; rest += piece)
      await([&](auto done) { stream.read(asio::buffer(rest, piece), done); }, true);
  }

  /// Pings a silent service until it answers. Silence is counted in pings, and not by the clock, so
  /// a laptop that has slept does not give up at once.
  void run_while_answered() {
    constexpr int most_pings = 10;
    const auto patience_ms = static_cast<Index>(1000 * clamped(welcome.patience_s(), 1.0, 1e6));
    const std::chrono::milliseconds interval(patience_ms / (most_pings + 1));
    for (int pings = 0; context.run_for(interval), !context.stopped(); ++pings) {
      if (pings == most_pings) return stream.close();
      wire::CallerMessage ping;
      ping.mutable_ping();
      post(ping);
    }
  }

  /// If a write fails, so does the read that is waiting.
  void write_next() {
    stream.write(asio::buffer(outbox_.front()), [this](ErrorCode error, std::size_t /*bytes*/) {
      outbox_.pop_front();
      if (!error && !outbox_.empty()) write_next();
    });
  }

  /// After the handshake, a request may take as long as it needs.
  void await(auto start, bool may_ping = false) {
    check(is_welcome ? finish(start,
                              [&] {
                                if (may_ping && welcome.patience_s() > 0) run_while_answered();
                              })
                     : soon(start));
  }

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
  wire::CallerMessage message =
      request_message(id, std::string(request.GetTypeName()), request.SerializeAsString());
  message.mutable_request()->set_outwaits(true);
  socket_->post(message);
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

}  // namespace teravox
