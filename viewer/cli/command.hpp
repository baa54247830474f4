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
  std::string command_line;    ///< This goes into HISTORY cards, so it holds no token.
  bool wants_json = false;     ///< If so, the command need not format a long text table.
  std::span<char*> arguments;  ///< These are the words after the command's name.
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
  int place;  ///< The help lists the commands in this order.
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
