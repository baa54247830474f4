#include "common/transport/mpi.hpp"

#include <mpi.h>

#include <algorithm>

#include <cmath>
#include <condition_variable>
#include <deque>
#include <iostream>
#include <list>
#include <mutex>
#include <optional>
#include <thread>

#include "common/base/stopwatch.hpp"
#include "common/transport/archive.hpp"
#include "common/transport/heartbeat.hpp"
#include "common/transport/mpi_node.hpp"

namespace teravox {
namespace {

constexpr int envelope_tag = 1;
constexpr int body_tag = 2;
/// MPI counts in int.
constexpr std::size_t chunk_bytes = std::size_t{1} << 30U;

struct Envelope {
  StepNumber step;
  std::uint64_t body_bytes;
  int round;
  MessageKind kind;
};

/// A message on its way in or out. It must stay in place until it is complete.
struct Passage {
  Envelope envelope{};
  Message message;
  std::vector<MPI_Request> requests;

  /// `start` is MPI_Isend or MPI_Irecv.
  void move_body(auto start, int peer) {
    for (std::size_t at = 0; at < message.body.size(); at += chunk_bytes) {
      const auto bytes = static_cast<int>(std::min(chunk_bytes, message.body.size() - at));
      check(start(message.body.data() + at, bytes, MPI_BYTE, peer, body_tag, MPI_COMM_WORLD,
                  &requests.emplace_back()));
    }
  }
  bool is_complete() {
    int complete = 0;
    check(MPI_Testall(static_cast<int>(requests.size()), requests.data(), &complete,
                      MPI_STATUSES_IGNORE));
    return complete != 0;
  }
};

class MpiTransport final : public Transport {
 public:
  MpiTransport(int rank, int size, int ranks_per_node, double patience_s)
      : rank_(rank), size_(size), patience_s_(patience_s), heartbeat_(rank, size, patience_s) {
    set_nodes(node_.emplace(rank_, size_).nodes(), ranks_per_node);
  }

  ~MpiTransport() override {
    // A rank that leaves in error must not wait for the others. Its exit ends the job.
    if (std::uncaught_exceptions() > 0) return;
    try {
      leave();
    } catch (...) {
      MPI_Abort(MPI_COMM_WORLD, exit_status(Fault::unreachable));
    }
  }

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int clients() const override { return size_ - 1; }

  [[nodiscard]] NodePlace place() const { return node_->place(); }
  [[nodiscard]] std::span<std::byte> node_buffer(int client) const override {
    return node_->node_buffer(client);
  }

  void send(int rank, Message message) override {
    message.source = rank_;
    const std::scoped_lock lock(mutex_);
    outbox_.emplace_back(rank, std::move(message));
    posted_.notify_one();
  }

  Message receive(bool expecting) override {
    while (inbox_.empty()) {
      exchange();
      watch_peers();
      if (inbox_.empty()) pause(expecting);
    }
    Message message = std::move(inbox_.front());
    inbox_.pop_front();
    return message;
  }

 private:
  /// Does all that can be done without waiting.
  void exchange() {
    start_sends();
    start_receives();
    sending_.remove_if([](Passage& passage) { return passage.is_complete(); });
    while (!receiving_.empty() && receiving_.front().is_complete()) {
      inbox_.push_back(std::move(receiving_.front().message));
      receiving_.pop_front();
    }
  }

  void watch_peers() {
    if (has_lost_a_peer_ || !heartbeat_.is_due()) return;
    for (const int peer : heartbeat_.peers()) send(peer, {MessageKind::beat});
    const std::optional<int> silent = heartbeat_.silent_peer();
    if (!silent) return;
    const std::string cause = "the service has ended, because rank " + std::to_string(*silent) +
                              " was silent for " + std::to_string(std::lround(patience_s_)) +
                              " s; check its node, or raise --client-timeout";
    if (rank_ != server_rank) end_job(cause);
    has_lost_a_peer_ = true;
    inbox_.push_back({MessageKind::lost, 0, pack(cause), 0, *silent});
  }

  static void end_job(const std::string& cause) {
    std::cerr << "teravox-server: " + cause + '\n';
    MPI_Abort(MPI_COMM_WORLD, exit_status(Fault::unreachable));
  }

  void start_sends() {
    std::deque<std::pair<int, Message>> posted;
    {
      const std::scoped_lock lock(mutex_);
      posted.swap(outbox_);
    }
    for (auto& [peer, message] : posted) {
      if (message.kind != MessageKind::beat) quiet_.restart();
      if (peer == rank_) {
        inbox_.push_back(std::move(message));
        continue;
      }
      Passage& passage = sending_.emplace_back();
      passage.envelope = {message.step, message.body.size(), message.round, message.kind};
      passage.message = std::move(message);
      check(MPI_Isend(&passage.envelope, sizeof(Envelope), MPI_BYTE, peer, envelope_tag,
                      MPI_COMM_WORLD, &passage.requests.emplace_back()));
      passage.move_body(MPI_Isend, peer);
    }
  }

  void start_receives() {
    MPI_Status status;
    while (has_envelope(status)) {
      Envelope envelope{};
      check(MPI_Recv(&envelope, sizeof envelope, MPI_BYTE, status.MPI_SOURCE, envelope_tag,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE));
      heartbeat_.hear(status.MPI_SOURCE);
      if (envelope.kind == MessageKind::beat) continue;
      quiet_.restart();
      Passage& passage = receiving_.emplace_back();
      passage.message = {envelope.kind, envelope.step, Bytes(envelope.body_bytes), envelope.round,
                         status.MPI_SOURCE};
      passage.move_body(MPI_Irecv, status.MPI_SOURCE);
    }
  }

  /// Open MPI looks at the wire only after a probe has failed, so it takes two to see what is
  /// there.
  static bool has_envelope(MPI_Status& status) {
    int found = 0;
    for (int probe = 0; probe < 2 && found == 0; ++probe) {
      check(MPI_Iprobe(MPI_ANY_SOURCE, envelope_tag, MPI_COMM_WORLD, &found, &status));
    }
    return found != 0;
  }

  /// MPI's own waits burn a core that the kernels need. This sleeps for a sixteenth of the time
  /// since anything last happened, so the delay is always small beside the wait itself.
  void pause(bool expecting) {
    const bool transferring = !sending_.empty() || !receiving_.empty();
    if (transferring && quiet_.seconds() < 5e-3) {
      std::this_thread::yield();
      return;
    }
    double longest = transferring ? 1e-4 : 1e-3;
    // Each look costs about 0.1 ms of a core in a virtual machine. An idle server can look rarely,
    // since its own threads wake it.
    if (!transferring && !expecting)
      longest = std::min(rank_ == server_rank ? 0.2 : 0.02, heartbeat_.interval_s() / 8);
    const std::chrono::duration<double> nap(std::clamp(quiet_.seconds() / 16, 2e-5, longest));
    std::unique_lock lock(mutex_);
    posted_.wait_for(lock, nap, [this] { return !outbox_.empty(); });
  }

  /// Keeps receiving until every rank has finished sending, so that none is left waiting.
  void leave() {
    MPI_Request barrier = MPI_REQUEST_NULL;
    int everyone_done = 0;
    Heartbeat waiting(rank_, size_, patience_s_);
    while (everyone_done == 0 || !receiving_.empty()) {
      if (waiting.is_due() && waiting.silent_peer())
        end_job("a rank has not ended within --client-timeout");
      exchange();
      if (barrier != MPI_REQUEST_NULL) {
        check(MPI_Test(&barrier, &everyone_done, MPI_STATUS_IGNORE));
      } else if (sending_.empty() && everyone_done == 0) {
        check(MPI_Ibarrier(MPI_COMM_WORLD, &barrier));
      }
      pause(true);
    }
    node_->close();
    check(MPI_Finalize());
  }

  int rank_ = 0;
  int size_ = 1;
  double patience_s_;
  Heartbeat heartbeat_;
  bool has_lost_a_peer_ = false;
  std::optional<MpiNode> node_;
  std::mutex mutex_;
  std::condition_variable posted_;
  std::deque<std::pair<int, Message>> outbox_;
  std::list<Passage> sending_;
  std::list<Passage> receiving_;
  std::deque<Message> inbox_;
  Stopwatch quiet_;
};

}  // namespace

MpiRank join_mpi_job(int ranks_per_node, double patience_s) {
  int provided = 0;
  int rank = 0;
  int size = 1;
  check(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided));
  if (provided < MPI_THREAD_FUNNELED) throw Error("this MPI library does not allow threads");
  check(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN));
  check(MPI_Comm_rank(MPI_COMM_WORLD, &rank));
  check(MPI_Comm_size(MPI_COMM_WORLD, &size));
  if (size == 1) {
    check(MPI_Finalize());
    return {};
  }
  auto transport = std::make_unique<MpiTransport>(rank, size, ranks_per_node, patience_s);
  const NodePlace place = transport->place();
  return {std::move(transport), place};
}

}  // namespace teravox
