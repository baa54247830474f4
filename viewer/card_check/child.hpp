// Runs another program to its end, or to a time limit.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace teravox::card_check {

struct ChildSettings {
  std::string folder = ".";
  /// With a time limit, the program gets its own process group, which is killed when it ends.
  double limit_s = 0;
  /// This is called with each line of the program's standard error.
  std::function<void(const std::string& line)> watch = nullptr;
  /// This is called several times a second, and returns true to end the program.
  std::function<bool()> should_end = nullptr;
};

struct ChildOutcome {
  std::string output;
  /// This is empty on success. Otherwise it says how the program ended: "ended with status 1".
  std::string trouble;
  std::vector<std::string> last_lines;  ///< The end of the program's standard error.
};

/// Runs the program without a shell. It is killed if this process dies.
ChildOutcome run_child(std::vector<std::string> words, const ChildSettings& settings = {});

}  // namespace teravox::card_check
