// A command of teravox, and how a file under commands/ registers one.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "common/options/options.hpp"
#include "viewer/cli/report.hpp"

namespace teravox {

struct Invocation {
  Report& report;
  std::string command_line;    ///< For HISTORY cards, so without any token.
  bool wants_json = false;     ///< If so, a long table for people need not be made.
  std::span<char*> arguments;  ///< Those after the command's name.
};

class Command {
 public:
  Command() = default;
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  virtual ~Command() = default;

  virtual void declare(Options& options) = 0;
  virtual void run(const Invocation& invocation) = 0;
};

struct CommandEntry {
  int place;  ///< In the help.
  const char* name;
  const char* summary;
  const char* example;
  std::unique_ptr<Command> (*make)() = nullptr;
};

inline std::vector<CommandEntry>& registered_commands() {
  static std::vector<CommandEntry> entries;
  return entries;
}

/// Define one at namespace scope for each command.
template <class Concrete>
struct CommandRegistration {
  explicit CommandRegistration(CommandEntry entry) {
    entry.make = []() -> std::unique_ptr<Command> { return std::make_unique<Concrete>(); };
    registered_commands().push_back(entry);
  }
};

}  // namespace teravox
