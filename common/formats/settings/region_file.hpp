// Reads a DS9 or CRTF region that is on the caller's machine, or that was typed.
#pragma once

#include <string>

namespace teravox {

/// Returns the region's text in UTF-8. A file of that name is read if there is one. Throws, with
/// the line and the column, unless the text is a region.
std::string read_region(const std::string& path_or_text);

}  // namespace teravox
