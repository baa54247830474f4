#include "common/transport/mpi.hpp"

#include <mpi.h>

#include <algorithm>
#include <atomic>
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

/// This rank of MPI is the server, or in a team the client that speaks to the server.
constexpr int first_process = 0;
constexpr int envelope_tag = 1;
constexpr int body_tag = 2;
/// MPI counts in int.
constexpr std::size_t chunk_bytes = std::size_t{1} << 30U;

struct Envelope {
  StepNumber step;
  std::uint64_t body_bytes;
  int round;
  int source;
  int target;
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
  /// A process is a rank of MPI. In a team, each has the rank that follows its number.
  MpiTransport(int process, int size, int ranks_per_node, double patience_s, const JoinServer* join)
      : process_(process), size_(size), shift_(join != nullptr ? 1 : 0), patience_s_(patience_s) {
    set_nodes(node_.emplace(process, size, 1 - shift_).nodes(), ranks_per_node);
    if (join != nullptr) join_with(*join);
    heartbeat_ = {process, size, patience_s_};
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

  [[nodiscard]] int rank() const override { return process_ + shift_; }
  [[nodiscard]] int clients() const override { return size_ - 1 + shift_; }

  [[nodiscard]] NodePlace place() const { return node_->place(); }
  [[nodiscard]] std::span<std::byte> node_buffer(int client) const override {
    return node_->node_buffer(client);
  }

  void send(int rank, Message message) override {
    message.source = this->rank();
    // The first client's answers need not wait for this rank's next look at MPI.
    if (rank == server_rank && shift_ == 1 && process_ == first_process)
      return pass_up(std::move(message));
    post(rank, std::move(message));
  }

  Message receive(bool expecting) override {
    while (inbox_.empty()) {
      exchange();
      watch_peers();
      if (inbox_.empty()) pause(expecting || unanswered_ > 0);
    }
    Message message = std::move(inbox_.front());
    inbox_.pop_front();
    return message;
  }

 private:
  void join_with(const JoinServer& join) {
    std::exception_ptr refusal;
    try {
      if (process_ == first_process) uplink_ = join(nodes());
    } catch (...) {
      refusal = std::current_exception();
    }
    patience_s_ = uplink_ ? uplink_->patience_s() : 0;
    check(MPI_Bcast(&patience_s_, 1, MPI_DOUBLE, first_process, MPI_COMM_WORLD));
    if (patience_s_ == 0) {
      node_->close();
      check(MPI_Finalize());
      if (refusal) std::rethrow_exception(refusal);
      throw Error("the first rank could not join the server", Fault::unreachable);
    }
    if (!uplink_) return;
    uplink_->start([this](int rank, Message message) {
      unanswered_ += message.kind == MessageKind::step ? 1 : 0;
      post(rank, std::move(message));
    });
  }

  void post(int rank, Message message) {
    const std::scoped_lock lock(mutex_);
    outbox_.emplace_back(rank, std::move(message));
    posted_.notify_one();
  }

  void pass_up(Message message) {
    unanswered_ -= message.kind == MessageKind::done || message.kind == MessageKind::failed ? 1 : 0;
    uplink_->send(std::move(message));
  }

  /// Does all that can be done without waiting.
  void exchange() {
    start_sends();
    start_receives();
    sending_.remove_if([](Passage& passage) { return passage.is_complete(); });
    while (!receiving_.empty() && receiving_.front().is_complete()) {
      Passage& passage = receiving_.front();
      passage.envelope.target == rank() ? inbox_.push_back(std::move(passage.message))
                                        : pass_up(std::move(passage.message));
      receiving_.pop_front();
    }
  }

  void watch_peers() {
    if (has_lost_a_peer_ || !heartbeat_.is_due()) return;
    for (const int peer : heartbeat_.peers()) send(peer + shift_, {MessageKind::beat});
    const std::optional<int> silent = heartbeat_.silent_peer();
    if (!silent) return;
    const std::string cause = "rank " + std::to_string(*silent) + " was silent for " +
                              std::to_string(std::lround(patience_s_)) +
                              " s; check its node, or raise --client-timeout";
    Message loss{MessageKind::lost, 0, pack(std::string(ended_because) + cause), 0,
                 *silent + shift_};
    if (shift_ == 0 && process_ != first_process) end_job(std::string(ended_because) + cause);
    has_lost_a_peer_ = true;
    if (shift_ == 0) return inbox_.push_back(std::move(loss));
    if (uplink_) {
      uplink_->send(std::move(loss));
      // This lets the cause reach the server. Without it, the server would only see the team go.
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
    end_job("the team has ended, because " + cause);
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
    for (auto& [target, message] : posted) {
      if (message.kind != MessageKind::beat) quiet_.restart();
      if (target == rank()) {
        inbox_.push_back(std::move(message));
        continue;
      }
      Passage& passage = sending_.emplace_back();
      const int peer = greater(first_process, target - shift_);
      passage.envelope = {message.step, message.body.size(), message.round, message.source,
                          target,       message.kind};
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
      passage.envelope = envelope;
      passage.message = {envelope.kind, envelope.step, Bytes(envelope.body_bytes), envelope.round,
                         envelope.source};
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
      longest = std::min(rank() == server_rank ? 0.2 : 0.02, heartbeat_.interval_s() / 8);
    const std::chrono::duration<double> nap(std::clamp(quiet_.seconds() / 16, 2e-5, longest));
    std::unique_lock lock(mutex_);
    posted_.wait_for(lock, nap, [this] { return !outbox_.empty(); });
  }

  /// Keeps receiving until every rank has finished sending, so that none is left waiting.
  void leave() {
    MPI_Request barrier = MPI_REQUEST_NULL;
    int everyone_done = 0;
    Heartbeat waiting(process_, size_, patience_s_);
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

  int process_;
  int size_;
  int shift_;  ///< This is 1 in a team, and otherwise 0.
  double patience_s_;
  Heartbeat heartbeat_{0, 1, 1};
  bool has_lost_a_peer_ = false;
  std::optional<MpiNode> node_;
  std::mutex mutex_;
  std::condition_variable posted_;
  std::deque<std::pair<int, Message>> outbox_;
  std::list<Passage> sending_;
  std::list<Passage> receiving_;
  std::deque<Message> inbox_;
  Stopwatch quiet_;
  /// The first rank of a team polls often while any client owes the server an answer.
  std::atomic<Index> unanswered_ = 0;
  std::unique_ptr<Uplink> uplink_;  ///< Its thread uses the members above, so it ends first.
};

MpiRank start_mpi(int ranks_per_node, double patience_s, const JoinServer* join) {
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
  auto transport = std::make_unique<MpiTransport>(rank, size, ranks_per_node, patience_s, join);
  const NodePlace place = transport->place();
  return {std::move(transport), place};
}

}  // namespace

MpiRank join_mpi_job(int ranks_per_node, double patience_s) {
  return start_mpi(ranks_per_node, patience_s, nullptr);
}

MpiRank join_mpi_team(int ranks_per_node, const JoinServer& join) {
  return start_mpi(ranks_per_node, 0, &join);
}

}  // namespace teravox
