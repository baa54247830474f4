// What a service says of itself. Neither report waits for a team.
#pragma once

#include <string>

#include "common/protocol/operations/status.pb.h"

namespace teravox {

struct Service;

wire::StatusReply status_of(Service& service);

/// Returns Prometheus's text format. It names no cube, user or host.
std::string metrics_text(Service& service);

}  // namespace teravox
