// The server's side of the transport numbers steps, sends them to clients and gathers the answers.
#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <stop_token>
#include <vector>

#include "common/steps/housekeeping.hpp"
#include "common/steps/step.hpp"
#include "common/transport/archive.hpp"
#include "common/transport/transport.hpp"

namespace teravox {

class Cluster {
 public:
  explicit Cluster(Transport& transport) : transport_(transport) {}

  [[nodiscard]] int clients() const { return transport_.clients(); }

  [[nodiscard]] const std::vector<int>& nodes() const { return transport_.nodes(); }

  /// The calling thread becomes the server rank's CPU thread, until stop().
  /// `asked_to_end` is called when a client asks to end the job.
  void receive_answers(const std::function<void()>& asked_to_end = nullptr);
  /// Returns the error of the first client that failed for good, if any has.
  [[nodiscard]] std::optional<Error> fatal_error();
  /// Ends every client. No step may be started afterwards.
  void stop();
  /// Fails every step, now and later, without waiting for the clients. Then it calls stop().
  void abandon();
  [[nodiscard]] bool is_abandoned();

  /// Any thread may run steps, several at once. Returns each client's result. If one client fails,
  /// the step is cancelled on the others, and its Error is thrown once all have answered.
  /// `order` has one entry for all the clients, or one for each. `bytes_read` grows by the voxels
  /// that they read from files.
  std::vector<Bytes> run(std::vector<StepOrder> order, const std::stop_token& cancel,
                         const std::function<void(double fraction)>& progress, Index& bytes_read);
  /// This is like run() on one client alone, for a step that needs no peers.
  Bytes run_on(int client, StepOrder order, const std::stop_token& cancel);

  /// Starts a step whose answers nobody needs.
  void post(const StepOrder& order);

  HoldingId new_holding_id();

 private:
  struct OpenStep {
    OpenStep(int clients, int asked)
        : results(static_cast<std::size_t>(clients)),
          fractions(results.size()),
          unanswered(asked) {}

    std::vector<Bytes> results;
    std::vector<double> fractions;
    int unanswered = 0;
    Index bytes_read = 0;
    bool moved = false;
    bool cancelled = false;
    std::optional<Failure> failure;
    std::condition_variable_any changed;
  };

  // Call these with the mutex held, so that every client sees the steps in the same order.
  void await(StepNumber number, OpenStep& step, std::unique_lock<std::mutex>& lock,
             const std::stop_token& cancel, const std::function<void(double fraction)>& progress);
  StepNumber start(std::vector<StepOrder> order);
  void cancel_step(StepNumber number, OpenStep& step);
  /// Fails every open step without waiting for its answers, since one will never come.
  void abandon_steps();
  void record(Message message, OpenStep& step);
  void broadcast(const Message& message);

  Transport& transport_;
  std::mutex mutex_;
  StepNumber last_step_ = 0;
  HoldingId last_holding_ = 0;
  std::map<StepNumber, OpenStep*> open_;
  bool stopped_ = false;
  bool has_lost_a_client_ = false;
  std::optional<Error> fatal_error_;
};

/// Stands for data that the clients keep for as long as this object lives.
class Holding {
 public:
  explicit Holding(Cluster& cluster) : cluster_(cluster), id_(cluster.new_holding_id()) {}
  Holding(const Holding&) = delete;
  Holding& operator=(const Holding&) = delete;
  ~Holding() { cluster_.post({ReleaseStep::name, pack(ReleaseStep{id_})}); }

  [[nodiscard]] HoldingId id() const { return id_; }

 private:
  Cluster& cluster_;
  HoldingId id_;
};

}  // namespace teravox
