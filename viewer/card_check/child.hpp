// Runs another program to its end, or to a time limit.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace teravox::card_check {

struct ChildSettings {
  std::string folder = ".";
  /// With a limit, the program leads a process group, all of which is ended with it.
  double limit_s = 0;
  /// Is given each line of the program's standard error.
  std::function<void(const std::string& line)> watch = nullptr;
  /// Is asked several times a second whether to end the program.
  std::function<bool()> should_end = nullptr;
};

struct ChildOutcome {
  std::string output;
  /// Empty if it ended with status 0. Otherwise it says how it ended, as in "ended with status 1".
  std::string trouble;
  std::vector<std::string> last_lines;  ///< Of its standard error.
};

/// No shell is involved. The program is killed if this process dies.
ChildOutcome run_child(std::vector<std::string> words, const ChildSettings& settings = {});

}  // namespace teravox::card_check
