// One request, as the operation that serves it sees it.
#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include "common/base/stopwatch.hpp"
#include "server/cluster.hpp"

namespace teravox {

struct Service;

/// The way back to whoever asked.
struct CallerLink {
  std::stop_token cancelled;
  /// Must not block.
  std::function<void(const std::string& activity, double fraction)> progress;
};

/// Lives on the request's own thread, so an operation is plain sequential code.
class Job {
 public:
  Job(Service& service, Cluster& cluster, CallerLink caller)
      : service_(service), cluster_(cluster), caller_(std::move(caller)) {}

  [[nodiscard]] Service& service() const { return service_; }
  [[nodiscard]] Cluster& cluster() const { return cluster_; }
  [[nodiscard]] const CallerLink& caller() const { return caller_; }

  /// Runs a step on every client, and returns their results in order.
  template <class Step>
  std::vector<typename Step::Result> run(const Step& step) {
    std::vector<typename Step::Result> results;
    for (Bytes& bytes : run_order({Step::name, pack(step)})) {
      results.push_back(unpack<typename Step::Result>(Bytes(std::move(bytes))));
    }
    return results;
  }

  template <class Step>
  typename Step::Result merged(const Step& step) {
    typename Step::Result total{};
    for (const auto& result : run(step)) total.merge(result);
    return total;
  }

  /// Names what the next steps do, and which stretch of that they are, for the caller's progress
  /// bar.
  void begin(const std::string& activity, Index part = 0, Index parts = 1);

  void warn(const std::string& warning);
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  /// The time that the reply reports leaves out loading.
  void discount(double seconds) { discounted_ += seconds; }
  [[nodiscard]] double seconds() const { return stopwatch_.seconds() - discounted_; }

 private:
  std::vector<Bytes> run_order(const StepOrder& order);
  void report(double fraction_of_part);

  Service& service_;
  Cluster& cluster_;
  CallerLink caller_;
  std::string activity_ = "working";
  double first_fraction_ = 0;
  double part_fraction_ = 1;
  Stopwatch since_report_;
  std::vector<std::string> warnings_;
  Stopwatch stopwatch_;
  double discounted_ = 0;
};

}  // namespace teravox
