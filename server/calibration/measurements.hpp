// The parts of a calibration. Each part sets its own fields of the Machine.
#pragma once

#include "common/performance/machine.hpp"
#include "server/job.hpp"

namespace teravox {

/// Measures how fast the clients read, compute statistics, cast rays and blend.
void measure_clients(Job& job, const std::string& disk_file, Machine& machine);
void measure_links(Job& job, Machine& machine);
/// Measures the server's share of the work on a frame.
void measure_server(Job& job, Machine& machine);

}  // namespace teravox
