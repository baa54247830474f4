// Splits delimited text, such as CSV, into records and their values.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/base/host_device.hpp"

namespace teravox {

struct Record {
  enum class State : std::uint8_t { whole, open_quote, text_after_quote };

  /// Reads the first record of the text. A record ends at a line break of any kind outside quotes.
  /// A separator of ' ' stands for any run of spaces and tabs.
  void read(std::string_view text, char separator);

  /// The values have lost their quotes and the spaces around them.
  std::vector<std::string> cells;
  std::size_t bytes = 0;
  Index lines = 0;
  State state = State::whole;
};

/// The result includes the line break.
std::string_view first_line(std::string_view text);
bool is_empty_line(std::string_view line);
bool is_comment(std::string_view line);
/// A rule is a line that is drawn across a table, such as a row of dashes.
bool is_rule(std::string_view line);

}  // namespace teravox
