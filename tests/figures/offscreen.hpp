// Starts Qt without a display, which text needs for its fonts.
#pragma once

#include <QGuiApplication>

namespace teravox::figures {

inline void start_qt() {
  static int no_arguments = 0;
  if (QGuiApplication::instance() != nullptr) return;
  qputenv("QT_QPA_PLATFORM", "offscreen");
  // It is never destroyed, since Qt's own statics may have gone by then.
  new QGuiApplication(no_arguments, nullptr);
}

}  // namespace teravox::figures
