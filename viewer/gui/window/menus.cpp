// The main window's menus for editing, viewing and processing, with their shortcuts and buttons.

#include <QActionGroup>
#include <QDockWidget>
#include <QMenuBar>
#include <QMessageBox>
#include <QSettings>
#include <QToolBar>
#include <QToolButton>

#include "common/protocol/framing.hpp"
#include "viewer/gui/panels/main_panel.hpp"
#include "viewer/gui/window/command_dialog.hpp"
#include "viewer/gui/window/main_window.hpp"
#include "viewer/gui/window/theme.hpp"

namespace teravox::gui {
namespace {

constexpr const char* controls_text =
    "3D view\n  Drag: rotate.  Shift-drag or right-drag: pan.  Wheel: zoom.\n  Click: mark the "
    "brightest spot there, and plot its line of sight.\n"
    "  1, 2, 3: look along z, x, y.  0: reset.  Arrow keys: rotate.\n\n"
    "Maps and plots\n  Drag: move the crosshair, or a region, the ruler or the PV line.\n"
    "  Shift-drag: in a map, draw a PV line; in the spectrum, choose the line's channels.\n  "
    "Wheel: zoom.  Ctrl-drag or middle-drag: pan.  Double-click: zoom out.\n"
    "  Right-click: save, or copy as a command.\n  Page Up, Page Down: the next and previous "
    "channel.";

}  // namespace

QAction* MainWindow::add_action(QMenu& menu, const QString& name, const QString& text,
                                const QKeySequence& keys, const std::function<void()>& act) {
  QAction* action = menu.addAction(text, keys, this, act);
  action->setObjectName(name);
  if (!keys.isEmpty())
    action->setToolTip(action->iconText() + " (" + keys.toString(QKeySequence::NativeText) + ')');
  return action;
}

QAction* MainWindow::add_view_action(QMenu& menu, const QString& name, const QString& text,
                                     const QKeySequence& keys,
                                     const std::function<void(const View&)>& act) {
  QAction* action = add_action(menu, name, text, keys, [this, act] {
    if (const std::optional<View> view = session_.view()) session_.attempt([&] { act(*view); });
  });
  action->setEnabled(session_.facts() != nullptr);
  connect(&session_, &Session::changed, action,
          [this, action] { action->setEnabled(session_.facts() != nullptr); });
  return action;
}

void MainWindow::add_edit_menu() {
  QMenu& menu = *menuBar()->addMenu("&Edit");
  History& history = workspace_.history;
  QAction* undo =
      add_action(menu, "undo", "&Undo", QKeySequence::Undo, [&history] { history.undo(); });
  QAction* redo = add_action(menu, "redo", "&Redo", Qt::CTRL | Qt::SHIFT | Qt::Key_Z,
                             [&history] { history.redo(); });
  const auto enable = [=, &history] {
    undo->setEnabled(history.can_undo());
    redo->setEnabled(history.can_redo());
  };
  connect(&history, &History::changed, this, enable);
  enable();
}

void MainWindow::add_process_menu() {
  QMenu& menu = *menuBar()->addMenu("&Process");
  const std::vector<std::pair<std::string, QString>> commands{{"contsub", "Subtract the continuum"},
                                                              {"smooth", "Smooth"},
                                                              {"regrid", "Regrid"},
                                                              {"convert", "Convert the unit"},
                                                              {"calc", "Calculate"},
                                                              {"mask", "Make a mask"},
                                                              {"moment", "Moment map"},
                                                              {"pv", "PV diagram"},
                                                              {"fit", "Fit every spectrum"},
                                                              {"find", "Find sources"}};
  for (const auto& entry : commands) {
    if (entry.first == "moment" || entry.first == "find") menu.addSeparator();
    add_view_action(menu, "process_" + shown(entry.first), entry.second + "…", {},
                    [this, entry](const View& /*view*/) {
                      run_command_dialog(*this, workspace_, entry.first, entry.second);
                      if (entry.first == "find") bring_forward("Sources dock");
                    });
  }
}

void MainWindow::add_main_view_actions(QMenu& menu, QToolBar& tools) {
  auto* group = new QActionGroup(this);
  for (const auto& [name, text, key, kind] :
       {std::tuple("show_3d", "3D", Qt::Key_1, MainView::volume),
        std::tuple("show_map", "Map", Qt::Key_2, MainView::channel_map),
        std::tuple("show_moment", "Moment", Qt::Key_3, MainView::moment_map)}) {
    QAction* action = add_view_action(
        menu, name, text, Qt::CTRL | key, [this, chosen = kind](const View& /*view*/) {
          session_.edit([&](ViewState& state) { state.main_view = chosen; });
        });
    action->setCheckable(true);
    group->addAction(action);
    tools.addAction(action);
    connect(&session_, &Session::changed, action, [this, action, own = kind] {
      const std::optional<View> view = session_.view();
      if (!view) return;
      if (view->main_view == own) action->setChecked(true);
      action->setVisible(!view->facts.is_image() || view->main_view == MainView::volume);
    });
  }
  menu.addSeparator();
  tools.addSeparator();
}

/// A crop applies to every panel and command, so it must never be out of sight.
void MainWindow::add_crop_sign(QToolBar& tools) {
  QAction* sign = tools.addAction("Cropped: show all", this, [this] {
    session_.edit([](ViewState& state) {
      state.crop.reset();
      state.viewpoint.center.reset();
    });
  });
  sign->setObjectName("crop_sign");
  tools.widgetForAction(sign)->setStyleSheet(
      "background: #f0dca0; color: #332a10; margin-left: 8px");
  sign->setVisible(false);
  connect(&session_, &Session::changed, sign, [this, sign] {
    const std::optional<View> view = session_.view();
    sign->setVisible(view && view->box != view->facts.box());
  });
}

void MainWindow::add_view_menu(QToolBar& tools) {
  QMenu& menu = *menuBar()->addMenu("&View");
  add_main_view_actions(menu, tools);
  const qsizetype first_of_3d = menu.actions().size();
  const auto add_edit = [&](const char* name, const char* text, const QKeySequence& keys,
                            const std::function<void(ViewState&)>& change) {
    return add_view_action(menu, name, text, keys,
                           [this, change](const View& /*view*/) { session_.edit(change); });
  };
  const auto looking = [](double azimuth, double elevation) {
    return [=](ViewState& state) {
      state.viewpoint.azimuth_deg = azimuth;
      state.viewpoint.elevation_deg = elevation;
    };
  };
  tools.addAction(add_edit("along_z", "Sky", Qt::Key_1, looking(0, 0)));
  tools.addAction(add_edit("along_x", "Side", Qt::Key_2, looking(-90, 0)));
  tools.addAction(add_edit("along_y", "Top", Qt::Key_3, looking(0, 90)));
  tools.addAction(
      add_edit("reset_view", "Reset", Qt::Key_0, [](ViewState& state) { state.viewpoint = {}; }));
  const auto zoom = [this](double factor) {
    return [this, factor](const View& /*view*/) {
      main_->volume().zoom_at(QRectF(main_->volume().rect()).center(), factor, Pace::settled);
    };
  };
  add_view_action(menu, "zoom_in", "Zoom in", Qt::Key_Plus, zoom(1.25));
  add_view_action(menu, "zoom_out", "Zoom out", Qt::Key_Minus, zoom(0.8));
  connect(&session_, &Session::changed, this, [this, of_3d = menu.actions().mid(first_of_3d)] {
    for (QAction* action : of_3d) action->setVisible(main_map() == nullptr);
  });
  menu.addSeparator();
  add_edit("switch_mode", "Switch the &mode", Qt::CTRL | Qt::Key_M, [](ViewState& state) {
    state.mode = state.mode == RenderMode::maximum ? RenderMode::colour : RenderMode::maximum;
  });
  add_edit("switch_clip", "Switch the sigma &clip", Qt::CTRL | Qt::Key_L,
           [](ViewState& state) { state.clip.is_on = !state.clip.is_on; });
  menu.addSeparator();
  const auto step = [this](Index channels) {
    return [this, channels](const View& view) {
      session_.edit([&](ViewState& state) {
        state.crosshair = view.nearest(to_point(view.crosshair + Voxel{0, 0, channels}));
      });
    };
  };
  add_view_action(menu, "next_channel", "Next channel", Qt::Key_PageUp, step(1));
  add_view_action(menu, "previous_channel", "Previous channel", Qt::Key_PageDown, step(-1));
  add_view_action(menu, "play_channels", "Play the channels", Qt::CTRL | Qt::Key_P,
                  [this](const View& /*view*/) { findChild<QToolButton*>("play")->toggle(); });
  add_view_action(menu, "start_go_to", "&Go to coordinates", Qt::CTRL | Qt::Key_G,
                  [this](const View& /*view*/) { findChild<QWidget*>("go_to")->setFocus(); });
}

void MainWindow::add_window_menu() {
  QMenu& menu = *menuBar()->addMenu("&Window");
  for (const QDockWidget* dock : findChildren<QDockWidget*>())
    menu.addAction(dock->toggleViewAction());
  menu.addSeparator();
  add_action(menu, "hide_panels", "&Main view alone", Qt::Key_F11, [this] {
    hide_docks(!layout_before_hiding_);
  })->setCheckable(true);
  add_action(menu, "reset_layout", "&Reset the layout", {}, [this] {
    hide_docks(false);
    restoreState(default_layout_, layout_version);
    if (std::exchange(cube_layout_, std::nullopt)) suit_docks_to(true);
  });
  add_action(menu, "switch_theme", "Switch between light and &dark", Qt::CTRL | Qt::Key_D, [this] {
    const bool to_dark = palette().window().color().lightness() > 128;
    apply_theme(to_dark);
    if (remembers_) QSettings().setValue("dark", to_dark);
  });
  QMenu& help = *menuBar()->addMenu("&Help");
  add_action(help, "controls", "&Mouse and keys", Qt::Key_F1,
             [this] { QMessageBox::information(this, "Mouse and keys", controls_text); });
  add_action(help, "about", "&About", {}, [this] {
    QMessageBox::about(
        this, "About Teravox",
        shown(software_version()) + "\nBSD 3-Clause licence. Built with Qt " QT_VERSION_STR ".");
  });
}

}  // namespace teravox::gui
