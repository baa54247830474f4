// Decodes the text files that people edit by hand.
#pragma once

#include <string>

#include "common/base/text.hpp"

namespace teravox {

/// Returns UTF-8. Windows editors save UTF-16, with a mark that gives its byte order, or Latin-1.
inline std::string decoded_text(const std::string& bytes) {
  const bool is_big_endian = bytes.starts_with("\xfe\xff");
  if (!is_big_endian && !bytes.starts_with("\xff\xfe")) return as_utf8(bytes);
  return as_utf8(utf16_units(std::string_view(bytes).substr(2), is_big_endian));
}

}  // namespace teravox
