// The main window's File menu, with the files that were opened last.

#include <QFileInfo>
#include <QMenuBar>
#include <QSettings>
#include <QToolBar>

#include "viewer/gui/model/view_file.hpp"
#include "viewer/gui/output/saving.hpp"
#include "viewer/gui/panels/controls.hpp"
#include "viewer/gui/window/dialogs.hpp"
#include "viewer/gui/window/main_window.hpp"

namespace teravox::gui {

std::string MainWindow::ask_for_cube() {
  return session_.client().target().server.empty()
             ? ask_to_open(*this, "Open a cube",
                           "FITS or HDF5 (*.fits *.fit *.fts *.fits.gz *.fz *.FITS *.h5 *.hdf5 "
                           "*.hdf *.he5)")
             : ask_for_remote_cube(*this, session_).value_or("");
}

void MainWindow::remember_file(const std::string& path) const {
  constexpr int most_recent_files = 10;
  if (!remembers_ || path.starts_with('@')) return;
  QSettings settings;
  QStringList recent = settings.value("recent_files").toStringList();
  recent.removeAll(QFile::decodeName(path.c_str()));
  recent.prepend(QFile::decodeName(path.c_str()));
  settings.setValue("recent_files", recent.mid(0, most_recent_files));
}

void MainWindow::fill_recent_files(QMenu& menu) {
  menu.clear();
  for (const QString& path : QSettings().value("recent_files").toStringList())
    menu.addAction(menu_text(shown(path.toStdString())), this,
                   [this, path] { open_file(QFile::encodeName(path).toStdString()); });
  if (menu.isEmpty()) menu.addAction("Nothing yet")->setEnabled(false);
}

void MainWindow::add_file_menu(QToolBar& tools) {
  QMenu& menu = *menuBar()->addMenu("&File");
  tools.addAction(add_action(menu, "open", "&Open…", QKeySequence::Open, [this] {
    if (const std::string path = ask_for_cube(); !path.empty()) workspace_.cubes.open_file(path);
  }));
  // The system's own dialog can choose neither a folder as a file, nor a pattern.
  add_action(menu, "browse", "Open a CASA or &MIRIAD image, or a series…",
             Qt::CTRL | Qt::ALT | Qt::Key_O, [this] {
               if (const auto path = ask_for_remote_cube(*this, session_))
                 workspace_.cubes.open_file(*path);
             });
  QMenu* recent = menu.addMenu("Open r&ecent");
  recent->setObjectName("recent_files");
  connect(recent, &QMenu::aboutToShow, this, [this, recent] { fill_recent_files(*recent); });
  add_action(menu, "close_cube", "C&lose this cube", Qt::CTRL | Qt::Key_W,
             [this] { workspace_.cubes.close_shown(); });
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
    if (!path.empty())
      session_.attempt([&] {
        workspace_.cubes.open(read_view(path));
        remember_file(path);
      });
  });
  add_view_action(
      menu, "save_view", "&Save view…", QKeySequence::Save, [this](const View& /*view*/) {
        const std::string text = view_text(workspace_.cubes.whole());
        const std::string path = ask_to_save(
            *this, "Save the view", suggested_name(session_, "view", "json"), "Views (*.json)");
        save_text(session_, path, text);
        if (!path.empty()) remember_file(path);
      });
  menu.addSeparator();
  add_action(menu, "quit", "&Quit", Qt::CTRL | Qt::Key_Q, [this] { close(); });
}

}  // namespace teravox::gui
