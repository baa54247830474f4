// What a program accepts, as data, and the manual pages and shell completion made from that.
#pragma once

#include <string>
#include <vector>

namespace teravox {

struct OptionUsage {
  std::vector<std::string> names;  ///< These include their dashes. An argument has none.
  std::string placeholder;         ///< This is empty for a flag.
  std::string heading;
  std::string help;

  /// Returns the words that the option accepts, if it accepts only certain ones.
  [[nodiscard]] std::vector<std::string> choices() const;
  [[nodiscard]] bool takes_path() const;
};

struct CommandUsage {
  std::string name;
  std::string summary;
  std::string example;
  std::vector<OptionUsage> options;
};

struct Usage {
  CommandUsage program;
  std::vector<CommandUsage> commands;
};

/// Returns the manual page of a command, or of the whole program if `command` is null.
std::string man_page(const Usage& usage, const CommandUsage* command = nullptr);
std::string bash_completion(const Usage& usage);
std::string zsh_completion(const Usage& usage);
std::string fish_completion(const Usage& usage);

/// Writes the manual pages and the completion scripts, laid out as under /usr/share.
void write_manual(const Usage& usage, const std::string& folder);

}  // namespace teravox
