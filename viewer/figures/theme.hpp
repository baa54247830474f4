// The colours around a plot's content.
#pragma once

#include <QColor>

namespace teravox::figures {

struct Theme {
  QColor background;
  QColor text;
  /// A figure on paper is smoothed, wraps its title, and leaves out what only guides the mouse.
  bool is_paper = false;

  static Theme paper() { return {Qt::white, Qt::black, true}; }
  static Theme dark() { return {QColor(0x1b1c1f), QColor(0xe4e5e7)}; }
};

}  // namespace teravox::figures
