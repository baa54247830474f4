// Where this process runs.
#pragma once

#include <string>

namespace teravox {

std::string host_name();

/// Returns the id that the linker gave this program, in hexadecimal. It changes with any of its
/// code.
std::string build_id();

/// Returns the path of a Teravox program beside this one, or else its bare name for PATH to find.
std::string program_beside(const std::string& name);

}  // namespace teravox
