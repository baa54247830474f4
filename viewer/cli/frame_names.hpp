// The file names of an orbit's frames.
#pragma once

#include <optional>
#include <string>

namespace teravox {

/// Puts the number in place of the pattern's %d or %03d. Nothing if it has no such field.
std::optional<std::string> frame_name(const std::string& pattern, int number);

}  // namespace teravox
