// What all requests share.
#pragma once

#include <stop_token>
#include <vector>

#include "common/base/guarded.hpp"
#include "common/host/thread_pool.hpp"
#include "common/performance/machine.hpp"
#include "server/teams/residency.hpp"
#include "server/cubes/output_root.hpp"
#include "server/cubes/roots.hpp"
#include "server/teams/buffer_slots.hpp"

namespace teravox {

struct Service {
  Cluster& cluster;
  Roots roots;
  OutputRoot output_root;
  CubeStore cubes;
  std::stop_source ending;  ///< Ends the job.
  std::vector<ClientDescription> clients = {};
  /// For every reply. A private service has no log in which to give them once.
  std::vector<std::string> standing_warnings = {};
  Users users = {};
  ThreadPool pool{usable_cores()};
  BufferSlots buffer_slots = {};
  /// What --compositor auto goes by: typical figures, until the service has been calibrated.
  Guarded<Machine> machine = {};

  /// "cpu" or "cuda", or "cpu+cuda" if the clients differ.
  [[nodiscard]] std::string backend() const {
    for (const ClientDescription& client : clients) {
      if (client.backend != clients.front().backend) return "cpu+cuda";
    }
    return clients.front().backend;
  }
};

}  // namespace teravox
