// Reads and writes a view as a small JSON file.
#pragma once

#include <string>

#include "viewer/gui/model/view_state.hpp"

namespace teravox::gui {

inline constexpr int view_file_version = 1;

std::string view_text(const ViewState& state);

/// Missing keys get their defaults. Errors name the file, the key and the cause.
ViewState read_view(const std::string& path);
ViewState view_from_text(const std::string& text);

}  // namespace teravox::gui
