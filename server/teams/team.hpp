// The clients that work for a service at one time, and all the state that ends with them.
#pragma once

#include "common/base/guarded.hpp"
#include "common/performance/machine.hpp"
#include "server/teams/buffer_slots.hpp"
#include "server/teams/residency.hpp"

namespace teravox {

/// A job keeps one team from start to end.
struct Team {
  Team(Cluster& own_cluster, Residency::Rules rules)
      : cluster(own_cluster), residency(std::move(rules)) {}

  Cluster& cluster;
  std::vector<ClientDescription> clients;
  Residency residency;
  BufferSlots buffer_slots = {};
  /// `--compositor auto` goes by these figures, which are typical ones until a calibration.
  Guarded<Machine> machine;
  /// The clients read one step of a series ahead at a time. This says which that is.
  Guarded<std::string> read_ahead;
  HoldingId read_ahead_id = cluster.new_holding_id();
  /// This is set before the team is abandoned, if that is only because another has joined.
  std::atomic<bool> is_replaced = false;

  /// This is the one place where the server decides how a box is shared out.
  [[nodiscard]] Partition partition_of(const Box& box) const { return {box, cluster.clients()}; }

  /// Returns "cpu" or "cuda", or "cpu+cuda" if the clients differ.
  [[nodiscard]] std::string backend() const {
    for (const ClientDescription& client : clients) {
      if (client.backend != clients.front().backend) return "cpu+cuda";
    }
    return clients.front().backend;
  }
};

/// Asks the clients of the job's team what they are, which starts their devices, and logs that.
void describe_clients(Job& job);

}  // namespace teravox
