// A dialog for one command, whose fields are made from the command's table of options.
#pragma once

#include <QWidget>

#include "viewer/gui/service/workspace.hpp"

namespace teravox::gui {

/// Runs a processing command, or `find`, on the crop of the cube that is shown. The dialog stays
/// open until the command has worked, and shows its progress and any refusal.
void run_command_dialog(QWidget& parent, Workspace& workspace, const std::string& command,
                        const QString& title);

}  // namespace teravox::gui
