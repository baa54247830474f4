// Chooses a file's HDU and Stokes plane, and takes a beam, a rest frequency or a unit for it.
#pragma once

#include <QWidget>

#include "viewer/gui/service/session.hpp"

namespace teravox::gui {

QWidget* make_file_controls(Session& session);

}  // namespace teravox::gui
