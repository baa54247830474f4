// teravox: the command line.

#include <algorithm>
#include <iostream>
#include <map>
#include <span>

#include "common/base/text.hpp"
#include "common/host/output_file.hpp"
#include "viewer/cli/command.hpp"

namespace teravox {
namespace {

std::string recorded(std::span<char*> arguments) {
  std::string line = "teravox";
  for (std::string word : arguments) {
    if (const auto query = word.find("token=");
        query != std::string::npos && word.find("://") < query)
      word.resize(query - 1);
    line += ' ' + shell_word(word);
  }
  return line;
}

/// An expression of calc may start with a minus. A space before it keeps it from passing for an
/// option, and the option table takes that off again.
std::vector<std::string> with_expression_shielded(std::span<char*> arguments) {
  std::vector<std::string> words(arguments.begin(), arguments.end());
  for (std::size_t index = 2; index < words.size() && words[1] == "calc"; ++index) {
    const std::string_view before = arguments[index - 1];
    const bool is_a_value = before.starts_with('-') && before.find('=') == std::string::npos &&
                            !is_among(before, {"--json", "--overwrite", "--no-cache"});
    std::string& word = words[index];
    if (!is_a_value && word.starts_with('-') && !word.starts_with("--") &&
        !is_among(word, {"-o", "-h"}) && word.find(".f") == std::string::npos)
      word.insert(0, " ");
  }
  return words;
}

void run(int argc, char** argv) {
  CommandLine command_line("teravox", "Statistics and pictures of radio cubes, at once.",
                           "teravox render cube.fits -o cube.png");
  std::ranges::sort(registered_commands(), {}, &CommandEntry::place);
  std::map<std::string, std::unique_ptr<Command>> commands;
  bool wants_json = false;
  for (const CommandEntry& entry : registered_commands()) {
    Options options = command_line.add_command(entry.name, entry.summary, entry.example);
    options.flag("--json", wants_json, "Print one JSON object");
    (commands[entry.name] = entry.make())->declare(options);
  }
  std::vector<std::string> words = with_expression_shielded({argv, argv + argc});
  std::vector<char*> pointers(words.size());
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  const auto chosen = command_line.parse(argc, pointers.data());
  if (!chosen) return;

  Report report;
  commands.at(*chosen)->run(
      {report, recorded({argv + 1, argv + argc}), wants_json, {argv + 2, argv + argc}});
  std::cout << (wants_json ? report.json() : report.text()) << std::flush;
  if (!std::cout) throw Error("cannot write to standard output: " + errno_text());
}

}  // namespace
}  // namespace teravox

int main(int argc, char** argv) {
  try {
    teravox::report_oversized_files_as_errors();
    teravox::run(argc, argv);
    return 0;
  } catch (...) {
    const teravox::Error error = teravox::current_error();
    std::cerr << "teravox: " << teravox::printable(error.what()) << '\n';
    return teravox::exit_status(error.fault());
  }
}
