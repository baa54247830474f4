// The transport between threads of one process.
#pragma once

#include <memory>
#include <vector>

#include "common/transport/transport.hpp"

namespace teravox {

/// Returns a transport for each rank, with the server's first.
std::vector<std::unique_ptr<Transport>> make_in_process_transports(int clients,
                                                                   int ranks_per_node = 0);

}  // namespace teravox
