// Shows a progress bar on standard error, but only on a terminal and only for slow work.
#pragma once

#include <string>

#include "common/base/stopwatch.hpp"

namespace teravox {

class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  /// Erases the bar from the terminal.
  ~ProgressBar();

  void show(const std::string& activity, double fraction);

 private:
  Stopwatch since_drawn_;
  bool drawn_ = false;
  bool has_told_ = false;
};

}  // namespace teravox
