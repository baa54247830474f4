// Cuts separated text into records and cells.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/base/host_device.hpp"

namespace teravox {

struct Record {
  enum class State : std::uint8_t { whole, open_quote, text_after_quote };

  /// Reads the record at the start of the text, which ends with a line break of any kind outside
  /// quotes. A separator of ' ' stands for any run of spaces and tabs.
  void read(std::string_view text, char separator);

  /// Without their quotes, or the spaces around them.
  std::vector<std::string> cells;
  std::size_t bytes = 0;
  Index lines = 0;
  State state = State::whole;
};

/// With its line break.
std::string_view first_line(std::string_view text);
bool is_empty_line(std::string_view line);
bool is_comment(std::string_view line);
/// A line drawn across a table.
bool is_rule(std::string_view line);

}  // namespace teravox
