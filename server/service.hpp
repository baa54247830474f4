// What all requests share.
#pragma once

#include <stop_token>
#include <vector>

#include "common/host/thread_pool.hpp"
#include "server/cubes/cube_registry.hpp"
#include "server/cubes/file_cubes.hpp"
#include "server/cubes/output_root.hpp"
#include "server/cubes/roots.hpp"
#include "server/metrics/counts.hpp"
#include "server/network/kept_parts.hpp"
#include "server/teams/team_slot.hpp"

namespace teravox {

struct Service {
  Roots roots;
  OutputRoot output_root;
  std::stop_source ending;  ///< A stop request here ends the whole service.
  TeamSlot team = {};
  CubeRegistry cubes = {};
  FileCubes files = {};
  /// These go with every reply, because a private service has no log in which to give them once.
  std::vector<std::string> standing_warnings = {};
  double patience_s = 0;  ///< Callers are told to wait this long for the answer to a ping.
  std::string scratch = {};
  PartsFile parts_file = {};
  Index memory_limit = 0;
  Users users = {};
  ServiceCounts counts = {};
  ThreadPool pool{usable_cores()};
};

}  // namespace teravox
