// A command that runs in a shell, with all that it starts.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

namespace teravox {

/// It has its own process group, reads nothing, and writes to this process's standard error. It
/// gets a SIGTERM if the thread that made it ends, however that happens.
class ShellCommand {
 public:
  explicit ShellCommand(const std::string& command);
  ShellCommand(const ShellCommand&) = delete;
  ShellCommand& operator=(const ShellCommand&) = delete;
  /// Asks the whole group to end, and after five seconds kills what is left of it.
  ~ShellCommand();

  /// Returns nothing while the shell runs. A signal gives 128 more than its number.
  [[nodiscard]] std::optional<int> status() const;

 private:
  [[nodiscard]] bool has_running_processes() const;

  pid_t shell_;
};

}  // namespace teravox
