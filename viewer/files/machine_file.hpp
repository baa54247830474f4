// The JSON file that `teravox calibrate` writes and `teravox plan` reads.
#pragma once

#include <string>

#include "common/performance/machine.hpp"

namespace teravox {

/// Errors name the file, and the entry that is wrong.
Machine read_machine(const std::string& path);
std::string machine_text(Machine machine);

}  // namespace teravox
