#include "viewer/cli/frame_names.hpp"

#include <fmt/format.h>

#include "common/base/text.hpp"

namespace teravox {

std::optional<std::string> frame_name(const std::string& pattern, int number) {
  for (auto start = pattern.find('%'); start != std::string::npos;
       start = pattern.find('%', start + 1)) {
    const auto end = pattern.find_first_not_of("0123456789", start + 1);
    if (end == std::string::npos || pattern[end] != 'd' || end - start > 3) continue;
    const Index width = parse_integer(pattern.substr(start + 1, end - start - 1)).value_or(1);
    return fmt::format("{}{:0{}}{}", pattern.substr(0, start), number, width,
                       pattern.substr(end + 1));
  }
  return std::nullopt;
}

}  // namespace teravox
