#include "server/network/listener.hpp"

#include <utility>  // Asio 1.74 needs this first.

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <deque>
#include <ranges>
#include <thread>

#include "common/host/identity.hpp"
#include "common/protocol/framing.hpp"
#include "common/protocol/stream.hpp"
#include "common/protocol/tls.hpp"
#include "server/network/acceptor.hpp"

namespace teravox {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using ErrorCode = boost::system::error_code;

constexpr std::chrono::seconds handshake_time{10};
constexpr std::chrono::seconds parting_time{1};
/// A caller that takes this long over one message has stopped reading.
constexpr std::chrono::minutes writing_time{10};
/// Beyond either, nothing more is read from a caller until it has caught up.
constexpr std::size_t most_queued_bytes = 64U << 20U;
constexpr std::size_t most_queued_messages = 256;
/// A further connection that has yet to give a token pushes the oldest out.
constexpr std::size_t most_strangers = 256;

class Connection final : public Channel, public std::enable_shared_from_this<Connection> {
 public:
  Connection(asio::io_context& context, tcp::socket socket)
      : context_(context), stream_(std::move(socket)), deadline_(context), stall_(context) {
    ErrorCode ignored;
    peer_ = stream_.socket().remote_endpoint(ignored).address().to_string();
  }

  void start(const ConversationFactory& start_conversation, asio::ssl::context* tls) {
    stream_.tune();
    conversation_ = start_conversation(shared_from_this());
    end_after(handshake_time);
    if (tls == nullptr) return read_prefix();
    stream_.start_tls(*tls).async_handshake(asio::ssl::stream_base::server,
                                            [self = shared_from_this()](ErrorCode error) {
                                              error ? self->end() : self->read_prefix();
                                            });
  }

  [[nodiscard]] bool is_stranger() const { return conversation_ && !conversation_->is_admitted(); }
  [[nodiscard]] std::string peer() const override { return peer_; }

  void end() {
    stream_.close();
    deadline_.cancel();
    conversation_.reset();
  }

  void send(std::string frame, std::function<void()> done) override {
    asio::post(context_, [self = shared_from_this(),
                          outgoing = Outgoing{std::move(frame), std::move(done)}]() mutable {
      self->queued_bytes_ += outgoing.frame.size();
      self->queue_.push_back(std::move(outgoing));
      if (self->queue_.size() == 1) self->write_next();
    });
  }

  void close() override {
    asio::post(context_, [self = shared_from_this()] {
      self->closing_ = true;
      self->end_after(parting_time);
      if (self->queue_.empty()) self->end();
    });
  }

  void close_after_peer() override {
    asio::post(context_, [self = shared_from_this()] {
      if (!self->conversation_) return;
      self->is_lingering_ = true;
      self->end_after(parting_time);
    });
  }

 private:
  struct Outgoing {
    std::string frame;
    std::function<void()> done;
  };

  void end_after(std::chrono::seconds time) {
    deadline_.expires_after(time);
    deadline_.async_wait([self = shared_from_this()](ErrorCode cancelled) {
      if (!cancelled) self->end();
    });
  }

  void read_prefix() {
    is_paused_ = queued_bytes_ > most_queued_bytes || queue_.size() > most_queued_messages;
    if (is_paused_) return;
    stream_.read(asio::buffer(prefix_), [self = shared_from_this()](ErrorCode error, std::size_t) {
      if (error || !self->conversation_) return self->end();
      const bool is_admitted = self->conversation_->is_admitted();
      if (length_in(self->prefix_) <= (is_admitted ? max_request_bytes : max_hello_bytes))
        return self->read_message();
      is_admitted ? self->conversation_->dismiss(Error("the request is beyond the limit of 16 MiB"))
                  : self->end();
    });
  }

  void read_message() {
    message_.resize(length_in(prefix_));
    stream_.read(asio::buffer(message_), [self = shared_from_this()](ErrorCode error, std::size_t) {
      if (error || !self->conversation_) {
        self->end();
        return;
      }
      if (self->closing_) return;
      if (self->is_lingering_) return self->read_prefix();
      self->conversation_->receive(self->message_);
      if (self->conversation_->is_admitted()) self->deadline_.cancel();
      self->read_prefix();
    });
  }

  /// On a closed socket each write fails at once, which empties the queue.
  void write_next() {
    stall_.expires_after(writing_time);
    stall_.async_wait([self = shared_from_this()](ErrorCode cancelled) {
      if (!cancelled) self->end();
    });
    stream_.write(asio::buffer(queue_.front().frame),
                  [self = shared_from_this()](ErrorCode error, std::size_t) {
                    self->stall_.cancel();
                    if (self->queue_.front().done) self->queue_.front().done();
                    self->queued_bytes_ -= self->queue_.front().frame.size();
                    self->queue_.pop_front();
                    if (error || (self->closing_ && self->queue_.empty())) self->end();
                    if (!self->queue_.empty()) self->write_next();
                    if (self->is_paused_) self->read_prefix();
                  });
  }

  asio::io_context& context_;
  Stream stream_;
  std::string peer_;
  asio::steady_timer deadline_;
  asio::steady_timer stall_;
  std::unique_ptr<Conversation> conversation_;
  LengthPrefix prefix_{};
  std::string message_;
  std::deque<Outgoing> queue_;
  std::size_t queued_bytes_ = 0;
  bool is_paused_ = false;
  bool closing_ = false;
  bool is_lingering_ = false;
};

}  // namespace

class Listener::Loop {
 public:
  Loop(const Address& address, const TlsSettings& tls, const std::stop_source& ending, int lifeline,
       const std::string& flag)
      : acceptor_(context_, address, flag) {
    if (tls.on_loopback || !endpoint().address().is_loopback()) {
      fingerprint = use_certificate(tls_.emplace(asio::ssl::context::tlsv13_server).native_handle(),
                                    tls.certificate_file, tls.key_file);
    }
    signals_.async_wait([ending = ending](ErrorCode, int) mutable { ending.request_stop(); });
    if (lifeline >= 0) {
      lifeline_.assign(::dup(lifeline));
      lifeline_.async_wait(asio::posix::stream_descriptor::wait_read,
                           [ending = ending](ErrorCode) mutable { ending.request_stop(); });
    }
    thread_ = std::jthread([this] { context_.run(); });
  }
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;

  ~Loop() {
    asio::post(context_, [this] {
      ErrorCode ignored;
      acceptor_.close();
      signals_.cancel(ignored);
      lifeline_.close(ignored);
      for (const auto& known : connections_) {
        if (const auto connection = known.lock()) connection->close();
      }
    });
  }

  [[nodiscard]] const tcp::endpoint& endpoint() const { return acceptor_.endpoint(); }

  void start_accepting(ConversationFactory start_conversation) {
    start_conversation_ = std::move(start_conversation);
    asio::post(context_, [this] {
      acceptor_.accept([this](tcp::socket socket) { take(std::move(socket)); });
    });
  }

  std::string fingerprint;

 private:
  void limit_strangers() {
    std::size_t strangers = 0;
    for (const auto& known : connections_ | std::views::reverse) {
      const auto connection = known.lock();
      if (connection && connection->is_stranger() && ++strangers > most_strangers)
        connection->end();
    }
  }

  void take(tcp::socket socket) {
    const auto connection = std::make_shared<Connection>(context_, std::move(socket));
    std::erase_if(connections_, [](const auto& known) { return known.expired(); });
    connections_.push_back(connection);
    connection->start(start_conversation_, tls_ ? &*tls_ : nullptr);
    limit_strangers();
  }

  std::optional<asio::ssl::context> tls_;
  asio::io_context context_{1};
  Acceptor acceptor_;
  asio::signal_set signals_{context_, SIGINT, SIGTERM};
  asio::posix::stream_descriptor lifeline_{context_};
  ConversationFactory start_conversation_;
  std::vector<std::weak_ptr<Connection>> connections_;
  std::jthread thread_;
};

Listener::Listener(const Address& address, const TlsSettings& tls, const std::stop_source& ending,
                   int lifeline, const std::string& flag)
    : loop_(std::make_unique<Loop>(address, tls, ending, lifeline, flag)) {}

Listener::~Listener() = default;

Address Listener::address() const {
  const asio::ip::address host = loop_->endpoint().address();
  return {host.is_unspecified() ? host_name() : host.to_string(), loop_->endpoint().port()};
}

bool Listener::is_loopback() const { return loop_->endpoint().address().is_loopback(); }

const std::string& Listener::fingerprint() const { return loop_->fingerprint; }

void Listener::accept(ConversationFactory start_conversation) {
  loop_->start_accepting(std::move(start_conversation));
}

}  // namespace teravox
