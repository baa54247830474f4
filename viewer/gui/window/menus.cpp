// The main window's menus, shortcuts and tool buttons.

#include <QDockWidget>
#include <QInputDialog>
#include <QMenuBar>
#include <QMessageBox>
#include <QSettings>
#include <QToolBar>
#include <QToolButton>

#include "common/protocol/framing.hpp"
#include "common/protocol/operations/export.pb.h"
#include "common/protocol/operations/median.pb.h"
#include "common/protocol/operations/stats.pb.h"
#include "common/protocol/operations/status.pb.h"
#include "viewer/gui/model/view_file.hpp"
#include "viewer/gui/output/figures.hpp"
#include "viewer/gui/output/saving.hpp"
#include "viewer/gui/panels/volume_view.hpp"
#include "viewer/gui/window/dialogs.hpp"
#include "viewer/gui/window/main_window.hpp"
#include "viewer/gui/window/notices.hpp"
#include "viewer/gui/window/theme.hpp"

namespace teravox::gui {
namespace {

const std::vector<std::pair<QString, QString>> plots{{"slice_z", "Channel map"},
                                                     {"slice_y", "x against spectral axis"},
                                                     {"slice_x", "y against spectral axis"},
                                                     {"spectrum", "Spectrum"},
                                                     {"pv", "PV diagram"},
                                                     {"moment", "Moment map"},
                                                     {"channel_noise", "Channel noise"},
                                                     {"transfer_editor", "Histogram"}};

constexpr const char* controls_text =
    "3D view\n  Drag: rotate.  Shift-drag or right-drag: pan.  Wheel: zoom.\n  Click: mark the "
    "brightest spot there, and plot its line of sight.\n"
    "  1, 2, 3: look along z, x, y.  0: reset.  Arrow keys: rotate.\n\n"
    "Slices and plots\n  Drag: move the crosshair.  Shift-drag in the channel map: PV line.\n  "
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

void MainWindow::add_file_menu(QToolBar& tools) {
  QMenu& menu = *menuBar()->addMenu("&File");
  tools.addAction(add_action(menu, "open", "&Open…", QKeySequence::Open, [this] {
    const std::string path =
        session_.client().target().server.empty()
            ? ask_to_open(*this, "Open a cube", "FITS (*.fits *.fit *.fts *.fits.gz *.fz *.FITS)")
            : ask_for_remote_cube(*this, session_).value_or("");
    if (!path.empty()) session_.open_cube(path);
  }));
  tools.addAction(add_action(menu, "connect", "&Connect…", Qt::CTRL | Qt::Key_K, [this] {
    const std::optional<std::string> server = ask_for_service(*this);
    if (!server) return;
    session_.connect_to({*server, session_.client().target().private_options});
    Q_EMIT session_.remarked("Ctrl+O opens one of the service's cubes.");
  }));
  add_action(menu, "reload", "&Reload", Qt::Key_F5, [this] { session_.reload(); });
  menu.addSeparator();
  add_action(menu, "open_view", "Open &view…", Qt::CTRL | Qt::SHIFT | Qt::Key_O, [this] {
    const std::string path = ask_to_open(*this, "Open a view", "Views (*.json)");
    if (!path.empty()) session_.attempt([&] { session_.open(read_view(path)); });
  });
  add_view_action(menu, "save_view", "&Save view…", QKeySequence::Save, [this](const View& view) {
    const std::string text = view_text(view.state);
    save_text(session_,
              ask_to_save(*this, "Save the view", suggested_name(session_, "view", "json"),
                          "Views (*.json)"),
              text);
  });
  menu.addSeparator();
  add_action(menu, "quit", "&Quit", Qt::CTRL | Qt::Key_Q, [this] { close(); });
}

void MainWindow::add_output_menus() {
  QMenu& save = *menuBar()->addMenu("&Export");
  add_view_action(save, "export_figure", "&Figure of the 3D view…", Qt::CTRL | Qt::Key_E,
                  [this](const View& /*view*/) { export_figure(false); });
  add_view_action(save, "export_orbit", "&Orbit as numbered frames…", {},
                  [this](const View& /*view*/) { export_figure(true); });
  add_view_action(save, "export_cube", "Cropped &cube as FITS…", {}, [this](const View& view) {
    save_fits(*this, session_, "crop", view.request<wire::ExportRequest>());
  });
  save.addSeparator();
  QMenu& copy = *menuBar()->addMenu("&Copy as command");
  add_view_action(
      copy, "copy_view", "&3D view", Qt::CTRL | Qt::SHIFT | Qt::Key_C, [this](const View& view) {
        copy_command(session_, command_line(view.frame(workspace_.frames.size().width(),
                                                       workspace_.frames.size().height())));
      });
  add_view_action(copy, "copy_statistics", "&Statistics", {}, [this](const View& view) {
    auto median = view.request<wire::MedianRequest>();
    median.set_mad(true);
    copy_command(session_, command_line(view.request<wire::StatsRequest>()) +
                               session_.server_option() + " && " + command_line(median));
  });
  for (const auto& [name, title] : plots) {
    QMenu* of_plot = save.addMenu(title);
    for (QAction* action : findChild<QWidget*>(name)->actions()) {
      if (action->property(menu_property) == "save") of_plot->addAction(action);
      if (action->property(menu_property) == "copy")
        copy.addAction(title, action, &QAction::trigger);
    }
  }
}

void MainWindow::export_figure(bool is_orbit) {
  const std::optional<FigureSize> size =
      ask_for_figure_size(*this, is_orbit ? QSize(1280, 960) : QSize(2400, 1800), is_orbit);
  if (!size) return;
  const std::string path =
      ask_to_save(*this, is_orbit ? "Name the frames; a number is added" : "Export the figure",
                  suggested_name(session_, is_orbit ? "orbit" : "figure", "png"), figure_filter);
  if (path.empty()) return;
  check_figure_name(path);
  std::vector<std::string> paths(static_cast<std::size_t>(size->frames), path);
  for (int frame = 0; frame < size->frames && is_orbit; ++frame)
    paths[frame].insert(path.size() - 4, QString::asprintf("-%04d", frame).toStdString());
  // The dialog asked about the name as typed, so numbered files are never replaced.
  auto* job = new FigureJob(workspace_, paths, size->pixels, !is_orbit);
  Q_EMIT status_->show_work("exporting", 0);
  connect(job, &FigureJob::progressed, status_,
          [this](double fraction) { Q_EMIT status_->show_work("exporting", fraction); });
  connect(job, &QObject::destroyed, status_, [this] { Q_EMIT status_->show_work("", 0); });
  connect(status_, &StatusLine::cancelled, job, &FigureJob::cancel);
}

void MainWindow::add_view_menu(QToolBar& tools) {
  QMenu& menu = *menuBar()->addMenu("&View");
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
      volume_->zoom_at(QRectF(volume_->rect()).center(), factor, Pace::settled);
    };
  };
  add_view_action(menu, "zoom_in", "Zoom in", Qt::Key_Plus, zoom(1.25));
  add_view_action(menu, "zoom_out", "Zoom out", Qt::Key_Minus, zoom(0.8));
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

void MainWindow::add_share_menu() {
  QMenu& menu = *menuBar()->addMenu("&Share");
  ViewSharing& sharing = workspace_.sharing;
  add_view_action(
      menu, "share_view", "&Share my view…", {}, [this, &sharing](const View& /*view*/) {
        const QString name = QInputDialog::getText(
            this, "Share my view", "Others on this service can follow it as:", QLineEdit::Normal,
            qEnvironmentVariable("USER"));
        if (!name.isEmpty()) sharing.share_as(name.toStdString());
      });
  add_action(menu, "follow_view", "&Follow a view…", {}, [this, &sharing] {
    session_.ask<wire::StatusReply>(
        wire::StatusRequest(), this, [this, &sharing](const wire::StatusReply& status) {
          std::map<QString, std::string> names;
          for (const wire::StatusReply::User& user : status.users()) {
            if (!user.shared_view().empty() && user.shared_view() != sharing.shared_name())
              names[shown(user.shared_view())] = user.shared_view();
          }
          if (names.empty()) throw Error("Nobody else shares a view on this service.");
          auto* dialog = new QInputDialog(this);
          dialog->setAttribute(Qt::WA_DeleteOnClose);
          dialog->setWindowTitle("Follow a view");
          dialog->setLabelText("Show what this viewer shows:");
          dialog->setComboBoxItems(QMap(names).keys());
          connect(dialog, &QInputDialog::textValueSelected, this,
                  [names, &sharing](const QString& name) { sharing.follow(names.at(name)); });
          dialog->open();
        });
  });
  add_action(menu, "stop_sharing", "S&top sharing or following", {}, [&sharing] {
    sharing.share_as("");
    sharing.follow("");
  });
}

void MainWindow::add_window_menu() {
  QMenu& menu = *menuBar()->addMenu("&Window");
  for (const QDockWidget* dock : findChildren<QDockWidget*>())
    menu.addAction(dock->toggleViewAction());
  menu.addSeparator();
  add_action(menu, "reset_layout", "&Reset the layout", {},
             [this] { restoreState(default_layout_, layout_version); });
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
