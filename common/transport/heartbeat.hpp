// Notices when another rank has stopped. A job's first rank and each other one send each other
// beats.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "common/base/stopwatch.hpp"
#include "common/transport/transport.hpp"

namespace teravox {

/// Silence is counted in this rank's own beats, and not by the clock. So a job that a scheduler
/// suspends whole, and resumes later, loses nobody.
class Heartbeat {
 public:
  static constexpr int beats_of_patience = 15;

  Heartbeat(int rank, int ranks, double patience_s)
      : interval_s_(patience_s / beats_of_patience), missed_(static_cast<std::size_t>(ranks)) {
    for (int peer = 0; peer < ranks; ++peer) {
      if ((peer == server_rank) != (rank == server_rank)) peers_.push_back(peer);
    }
  }

  [[nodiscard]] const std::vector<int>& peers() const { return peers_; }
  [[nodiscard]] double interval_s() const { return interval_s_; }
  void hear(int rank) { missed_[rank] = 0; }

  /// Returns true once in each interval. The caller then sends a beat to each peer.
  bool is_due() {
    if (since_beat_.seconds() < interval_s_) return false;
    since_beat_.restart();
    for (const int peer : peers_) ++missed_[peer];
    return true;
  }

  [[nodiscard]] std::optional<int> silent_peer() const {
    const auto silent = std::ranges::find_if(
        peers_, [this](int peer) { return missed_[peer] > beats_of_patience; });
    return silent == peers_.end() ? std::nullopt : std::optional(*silent);
  }

 private:
  double interval_s_;
  std::vector<int> peers_;
  std::vector<int> missed_;
  Stopwatch since_beat_;
};

}  // namespace teravox
