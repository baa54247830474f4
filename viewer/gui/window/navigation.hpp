// The tool bar's controls for choosing a cube, and a place in it.
#pragma once

#include <QWidget>

#include "viewer/gui/service/session.hpp"

namespace teravox::gui {

/// Makes a list of the file, the view's derived cubes and the other cubes that the service holds.
QWidget* make_cube_switch(Session& session);

/// Makes a field that moves the crosshair to the coordinates typed into it.
QWidget* make_go_to(Session& session);

}  // namespace teravox::gui
