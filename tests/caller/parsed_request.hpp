// Reads a command's words as the command line does.
#pragma once

#include "common/commands/option_table.hpp"

namespace teravox {

inline std::unique_ptr<Option::Message> parsed_request(const OptionList& table,
                                                       std::vector<std::string> words) {
  std::unique_ptr<Option::Message> request(table.defaults->New());
  CommandLine line(table.command, "", "");
  Options options = line.options();
  GivenOptions given;
  table.declare(options, *request, &given);
  options.value("-o", "FILE", "", [](const std::string& /*path*/) {});
  words.insert(words.begin(), table.command);
  std::vector<char*> arguments;
  arguments.reserve(words.size());
  for (std::string& word : words) arguments.push_back(word.data());
  line.parse(static_cast<int>(arguments.size()), arguments.data());
  table.check(given);
  return request;
}

}  // namespace teravox
