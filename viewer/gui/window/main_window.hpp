// The main window holds the main view and the docks around it, and remembers their layout.
#pragma once

#include <QMainWindow>

#include "viewer/gui/service/workspace.hpp"

namespace teravox::gui {

class MainPanel;
class Plot;
class SampExchange;
class StatusLine;

class MainWindow : public QMainWindow {
 public:
  /// If `remembers` is false, the window uses the default layout and theme, and stores neither.
  explicit MainWindow(Workspace& workspace, bool remembers = true);

  /// Opens a cube, a saved view, a transfer function, regions or a URL file on this computer.
  void open_file(const std::string& path);
  /// Returns null while the main view is the 3D one.
  [[nodiscard]] Plot* main_map() const;
  /// Does nothing unless a hub is running.
  void join_samp_hub();

 protected:
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  /// Increase this when the docks change, so that an older stored layout is not applied to them.
  static constexpr int layout_version = 3;

  void add_docks();
  void trim_title_bars();
  void raise_docks_in_use();
  void suit_docks_to(bool is_image);
  /// Gives the main view the whole window, or brings back the docks that this hid.
  void hide_docks(bool hides);
  void bring_forward(const char* dock_name);
  /// Returns an empty path if the user cancels.
  std::string ask_for_cube();
  void remember_file(const std::string& path) const;
  void fill_recent_files(QMenu& menu);
  void add_file_menu(QToolBar& tools);
  void add_edit_menu();
  void add_process_menu();
  void add_main_view_actions(QMenu& menu, QToolBar& tools);
  void add_samp_actions(QMenu& menu);
  void add_crop_sign(QToolBar& tools);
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
  MainPanel* main_;
  SampExchange* samp_;
  StatusLine* status_;
  QByteArray default_layout_;
  ViewState last_state_;
  std::optional<QByteArray> layout_before_hiding_;
  /// This is the layout for cubes, while an image has the docks for spectra hidden.
  std::optional<QByteArray> cube_layout_;
};

}  // namespace teravox::gui
