// Zstandard, for frames that cross a slow link.
#pragma once

#include <string>
#include <string_view>

namespace teravox {

std::string compress(std::string_view bytes);
/// Throws unless the result has exactly this size.
std::string decompress(std::string_view bytes, std::size_t size);

}  // namespace teravox
