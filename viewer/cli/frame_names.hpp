// The file names of the frames of an orbit or a series.
#pragma once

#include <optional>
#include <string>

namespace teravox {

/// Replaces the pattern's %d or %03d with `number`. Returns nothing if it has no such field.
std::optional<std::string> frame_name(const std::string& pattern, int number);

}  // namespace teravox
