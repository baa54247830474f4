#include "common/joining/joining.hpp"

#include "common/protocol/dialler.hpp"

#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <deque>
#include <iostream>
#include <thread>

#include "common/host/identity.hpp"
#include "common/joining/team_frames.hpp"
#include "common/protocol/framing.hpp"
#include "common/transport/archive.hpp"
#include "common/transport/heartbeat.hpp"

namespace teravox {
namespace {

class TcpUplink final : public Uplink {
 public:
  TcpUplink(const ServiceUrl& url, const std::vector<int>& nodes)
      : link_(url), clients_(static_cast<int>(nodes.size())) {
    wire::CallerMessage hello;
    hello.mutable_hello()->set_token(url.token);
    hello.mutable_hello()->set_build(build_id());
    const std::string greeting = framed(hello);
    link_.check(
        link_.soon([&](auto done) { link_.stream.write(boost::asio::buffer(greeting), done); }));
    link_.check(
        link_.soon([&](auto done) { link_.stream.read(boost::asio::buffer(prefix_), done); }));
    frame_.resize(lesser(length_in(prefix_), max_hello_bytes));
    link_.check(
        link_.soon([&](auto done) { link_.stream.read(boost::asio::buffer(frame_), done); }));
    wire::ServiceMessage answer;
    if (answer.ParseFromString(frame_) && answer.has_failure()) throw to_error(answer.failure());
    if (!answer.has_welcome())
      throw Error(link_.name + " takes no teams; use the file of its --join-file",
                  Fault::unreachable);
    patience_s_ = answer.welcome().patience_s();
    // A team's first message gives its clients.
    queue(team_frames(rank_of_client(0), {MessageKind::wake, 0, pack(nodes)}));
  }
  TcpUplink(const TcpUplink&) = delete;
  TcpUplink& operator=(const TcpUplink&) = delete;

  ~TcpUplink() override {
    try {
      boost::asio::post(link_.context, [this] {
        is_leaving_ = true;
        timer_.expires_after(std::chrono::seconds(outbox_.empty() ? 0 : 1));
        timer_.async_wait([this](Dialler::ErrorCode /*error*/) { link_.context.stop(); });
      });
    } catch (...) {
      link_.context.stop();
    }
  }

  [[nodiscard]] double patience_s() const override { return patience_s_; }

  void start(std::function<void(int rank, Message message)> deliver) override {
    deliver_ = std::move(deliver);
    read_next();
    watch(patience_s_ / Heartbeat::beats_of_patience);
    link_.context.restart();
    thread_ = std::jthread([this] {
      try {
        link_.context.run();
      } catch (...) {
        std::cerr << "teravox-server: " + printable(current_error().what()) + '\n';
        // The clients would wait for ever for their `stop`. The launcher ends the other ranks.
        std::_Exit(exit_status(Fault::unreachable));
      }
    });
  }

  void send(Message message) override { queue(team_frames(message.source, message)); }

 private:
  void queue(std::vector<std::string> frames) {
    boost::asio::post(link_.context, [this, all = std::move(frames)]() mutable {
      const bool is_idle = outbox_.empty();
      std::ranges::move(all, std::back_inserter(outbox_));
      if (is_idle) write_next();
    });
  }

  /// If a write fails, so does the read that is waiting.
  void write_next() {
    link_.stream.write(boost::asio::buffer(outbox_.front()),
                       [this](Dialler::ErrorCode error, std::size_t) {
                         outbox_.pop_front();
                         if (error) outbox_.clear();
                         if (!outbox_.empty()) return write_next();
                         if (is_leaving_) link_.context.stop();
                       });
  }

  /// Returns false if the connection has ended, as it may once the team has been told to stop.
  [[nodiscard]] bool is_open_after(Dialler::ErrorCode error) const {
    if (!is_stopping_ && !is_leaving_) link_.check(error);
    return !error;
  }

  void read_next() {
    link_.stream.read(boost::asio::buffer(prefix_), [this](Dialler::ErrorCode error, std::size_t) {
      if (!is_open_after(error)) return;
      frame_.resize(lesser<std::size_t>(length_in(prefix_), 2 * team_frame_bytes));
      link_.stream.read(boost::asio::buffer(frame_), [this](Dialler::ErrorCode later, std::size_t) {
        if (!is_open_after(later)) return;
        take_frame();
        read_next();
      });
    });
  }

  void take_frame() {
    missed_beats_ = 0;
    std::optional<Message> message = reader_.take(frame_);
    if (!message || message->kind == MessageKind::beat || is_leaving_) return;
    const int rank = std::exchange(message->source, server_rank);
    // The clients are told in order, so the last of them shows that all have been.
    is_stopping_ = is_stopping_ || (message->kind == MessageKind::stop && rank == clients_);
    deliver_(rank, std::move(*message));
  }

  /// Silence is counted in beats, as between ranks.
  void watch(double interval_s) {
    timer_.expires_after(std::chrono::duration_cast<std::chrono::nanoseconds>(
        std::chrono::duration<double>(interval_s)));
    timer_.async_wait([=, this](Dialler::ErrorCode cancelled) {
      if (cancelled || is_leaving_) return;
      if (++missed_beats_ > Heartbeat::beats_of_patience && !is_stopping_)
        throw link_.loss(boost::asio::error::timed_out);
      queue(team_frames(rank_of_client(0), {MessageKind::beat}));
      watch(interval_s);
    });
  }

  Dialler link_;
  int clients_;
  double patience_s_ = 0;
  boost::asio::steady_timer timer_{link_.context};
  std::function<void(int rank, Message message)> deliver_;
  LengthPrefix prefix_{};
  std::string frame_;
  TeamFrameReader reader_;
  std::deque<std::string> outbox_;
  int missed_beats_ = 0;
  bool is_stopping_ = false;
  bool is_leaving_ = false;
  std::jthread thread_;
};

}  // namespace

std::unique_ptr<Uplink> join_server(const ServiceUrl& url, const std::vector<int>& nodes) {
  return std::make_unique<TcpUplink>(url, nodes);
}

}  // namespace teravox
