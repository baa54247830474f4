// A progress bar on standard error, if that is a terminal and the work takes long enough to need
// one.
#pragma once

#include <string>

#include "common/base/stopwatch.hpp"

namespace teravox {

class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  /// Wipes the bar.
  ~ProgressBar();

  void show(const std::string& activity, double fraction);

 private:
  Stopwatch since_drawn_;
  bool drawn_ = false;
};

}  // namespace teravox
