// Runs a request to its reply, and again on a new team if it loses one.
#pragma once

#include "common/protocol/envelope.pb.h"
#include "server/job.hpp"

namespace teravox {

/// This is the boundary at which every exception becomes a message.
wire::ServiceMessage serve(Service& service, const wire::Request& request, CallerLink caller);

}  // namespace teravox
