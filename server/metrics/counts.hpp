// What a service has done since it started.
#pragma once

#include <array>
#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "common/base/error.hpp"
#include "common/base/host_device.hpp"

namespace teravox {

/// Any thread may use this class.
class ServiceCounts {
 public:
  static constexpr std::array latency_bounds_s{0.001, 0.003, 0.01, 0.03, 0.1,   0.3,
                                               1.0,   3.0,   10.0, 30.0, 100.0, 300.0};

  struct Requests {
    std::map<std::optional<Fault>, Index> outcomes;
    std::array<Index, latency_bounds_s.size()> within_bounds{};
    Index count = 0;
    double seconds = 0;
  };

  void add_request(const std::string& name, std::optional<Fault> fault, double seconds) {
    const std::scoped_lock lock(mutex_);
    Requests& own = requests_[name];
    ++own.outcomes[fault];
    ++own.count;
    own.seconds += seconds;
    for (std::size_t bound = 0; bound < latency_bounds_s.size(); ++bound)
      own.within_bounds.at(bound) += seconds <= latency_bounds_s.at(bound) ? 1 : 0;
  }
  [[nodiscard]] std::map<std::string, Requests> requests() const {
    const std::scoped_lock lock(mutex_);
    return requests_;
  }

  std::atomic<Index> answers_of_teams = 0;
  std::atomic<Index> reruns = 0;
  std::atomic<Index> lost_teams = 0;
  std::atomic<Index> replaced_teams = 0;
  std::atomic<Index> refused_joins = 0;
  std::atomic<Index> launches = 0;
  std::atomic<Index> failed_launches = 0;

 private:
  mutable std::mutex mutex_;
  std::map<std::string, Requests> requests_;
};

}  // namespace teravox
