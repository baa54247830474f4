// Shows errors and warnings above the 3D view, and the status bar below it.
#pragma once

#include <QMainWindow>

#include "viewer/gui/service/workspace.hpp"

namespace teravox::gui {

/// Each notice is hidden while it has no message.
QWidget* make_notices(Session& session);

/// Shows what is under the cursor, the progress of long work with a Cancel button, and the service.
class StatusLine : public QObject {
  Q_OBJECT

 public:
  StatusLine(QMainWindow& window, Workspace& workspace);

 Q_SIGNALS:
  /// Shows the progress of work that is not a single request. An empty activity hides it again.
  void show_work(const QString& activity, double fraction);
  void cancelled();
};

}  // namespace teravox::gui
