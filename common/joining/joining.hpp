// A team's end of the join port.
#pragma once

#include "common/protocol/service_url.hpp"
#include "common/transport/uplink.hpp"

namespace teravox {

/// Throws if the server cannot be reached, or refuses the token or the build.
std::unique_ptr<Uplink> join_server(const ServiceUrl& url, const std::vector<int>& nodes);

}  // namespace teravox
