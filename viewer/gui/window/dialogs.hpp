// The window's dialogs. Each returns nothing if the user cancels.
#pragma once

#include <QSize>
#include <QWidget>

#include "viewer/gui/service/session.hpp"

namespace teravox::gui {

/// Asks for a URL or a URL file, and remembers it. An empty answer means this computer.
std::optional<std::string> ask_for_service(QWidget& parent);

/// Lets the user browse the service's files, and shows the shape and size of each cube.
std::optional<std::string> ask_for_remote_cube(QWidget& parent, Session& session);

struct FigureSize {
  QSize pixels;
  int frames = 1;
};
std::optional<FigureSize> ask_for_figure_size(QWidget& parent, QSize suggestion, bool is_orbit);

}  // namespace teravox::gui
