// Reads and writes a view as a small JSON file.
#pragma once

#include <string>

#include "viewer/gui/model/view_state.hpp"

namespace teravox::gui {

/// Version 2 adds recipes with commands, which the first release would take for smoothing. A view
/// without one is written as version 1.
inline constexpr int view_file_version = 2;

/// Throws if the text could not be read again.
std::string view_text(const WholeView& view);

/// Missing keys get their defaults. Errors name the file, the key and the cause.
WholeView read_view(const std::string& path);
WholeView view_from_text(const std::string& text);

}  // namespace teravox::gui
