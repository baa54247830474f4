// The main window holds the 3D view and the docks around it, and remembers their layout.
#pragma once

#include <QMainWindow>

#include "viewer/gui/service/workspace.hpp"

namespace teravox::gui {

class StatusLine;
class VolumeView;

class MainWindow : public QMainWindow {
 public:
  /// If `remembers` is false, the window uses the default layout and theme, and stores neither.
  explicit MainWindow(Workspace& workspace, bool remembers = true);

  /// Opens a cube, a saved view, a transfer function or a URL file on this computer.
  void open_file(const std::string& path);

 protected:
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  /// Increase this when the docks change, so that an older stored layout is not applied to them.
  static constexpr int layout_version = 1;

  void add_docks();
  void trim_title_bars();
  void raise_docks_in_use();
  void add_file_menu(QToolBar& tools);
  void add_output_menus();
  void add_view_menu(QToolBar& tools);
  void add_share_menu();
  void add_window_menu();
  void export_figure(bool is_orbit);
  QAction* add_action(QMenu& menu, const QString& name, const QString& text,
                      const QKeySequence& keys, const std::function<void()>& act);
  /// Adds an action that is disabled while no cube is open.
  QAction* add_view_action(QMenu& menu, const QString& name, const QString& text,
                           const QKeySequence& keys, const std::function<void(const View&)>& act);

  Workspace& workspace_;
  Session& session_;
  bool remembers_;
  VolumeView* volume_;
  StatusLine* status_;
  QByteArray default_layout_;
  ViewState last_state_;
};

}  // namespace teravox::gui
