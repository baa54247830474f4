// The parts of a calibration. Each sets its own figures of the machine.
#pragma once

#include "common/performance/machine.hpp"
#include "server/job.hpp"

namespace teravox {

/// Reading, statistics, ray casting and blending.
void measure_clients(Job& job, const std::string& disk_file, Machine& machine);
void measure_links(Job& job, Machine& machine);
/// What the server does with a frame.
void measure_server(Job& job, Machine& machine);

}  // namespace teravox
