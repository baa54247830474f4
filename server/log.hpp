// The server's log, on standard error. Each entry is one line of plain text.
#pragma once

#include <string>

namespace teravox {

/// Nothing is logged until this has been called.
void start_logging();

void log_info(const std::string& text);
void log_warning(const std::string& text);

}  // namespace teravox
