// The tool bar's controls for choosing a cube, and a place in it.
#pragma once

#include <QWidget>

#include "viewer/gui/service/open_cubes.hpp"

namespace teravox::gui {

/// Makes a list of the open cubes, and of others that can be opened without a dialog.
QWidget* make_cube_switch(Session& session, OpenCubes& cubes);

/// Makes a field that moves the crosshair to the coordinates typed into it.
QWidget* make_go_to(Session& session);

}  // namespace teravox::gui
