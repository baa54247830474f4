#include "viewer/cli/progress_bar.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <iostream>

#include "common/base/text.hpp"
#include "common/protocol/framing.hpp"

namespace teravox {
namespace {

constexpr const char* wipe_line = "\r\x1b[K";
constexpr int bar_width = 30;

}  // namespace

ProgressBar::~ProgressBar() {
  if (drawn_) std::cerr << wipe_line;
}

void ProgressBar::show(const std::string& activity, double fraction) {
  // A log has no bar, but should show why nothing happens.
  if (activity == waiting_for_clients && isatty(STDERR_FILENO) == 0 &&
      !std::exchange(has_told_, true))
    std::cerr << "teravox: the service is " << waiting_for_clients << '\n';
  if (since_drawn_.seconds() < (drawn_ ? 0.05 : 0.3) || isatty(STDERR_FILENO) == 0) return;
  fraction = clamped(fraction, 0.0, 1.0);
  const std::string bar(static_cast<std::size_t>(fraction * bar_width), '#');
  std::cerr << fmt::format("{}[{:<{}}] {:3.0f}% {}", wipe_line, bar, bar_width, 100 * fraction,
                           printable(activity));
  drawn_ = true;
  since_drawn_.restart();
}

}  // namespace teravox
