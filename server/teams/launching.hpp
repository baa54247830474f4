// Runs the command of --launch whenever the service has no team.
#pragma once

#include <stop_token>
#include <string>

namespace teravox {

struct Service;

/// Returns once it has been told to stop, and has ended what it started.
void keep_launching(Service& service, const std::string& command, const std::stop_token& stop);

}  // namespace teravox
