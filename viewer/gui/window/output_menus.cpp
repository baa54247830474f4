// The main window's menus for exporting results, and for copying the commands that make them.

#include <QMenuBar>

#include "common/protocol/operations/export.pb.h"
#include "common/protocol/operations/median.pb.h"
#include "viewer/gui/output/figures.hpp"
#include "viewer/gui/output/saving.hpp"
#include "viewer/gui/window/dialogs.hpp"
#include "viewer/gui/window/main_window.hpp"
#include "viewer/gui/window/notices.hpp"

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

}  // namespace

void MainWindow::add_output_menus() {
  QMenu& save = *menuBar()->addMenu("E&xport");
  add_view_action(save, "export_figure", "&Figure of the main view…", Qt::CTRL | Qt::Key_E,
                  [this](const View& /*view*/) {
                    const Plot* map = main_map();
                    map != nullptr
                        ? map->findChild<QAction*>(map->objectName() + "_picture")->trigger()
                        : export_figure(false);
                  });
  add_view_action(save, "export_orbit", "&Orbit as numbered frames…", {},
                  [this](const View& /*view*/) { export_figure(true); });
  add_view_action(save, "export_cube", "Cropped &cube as FITS…", {}, [this](const View& view) {
    save_fits(*this, session_, "crop", view.request<wire::ExportRequest>());
  });
  save.addSeparator();
  QMenu& copy = *menuBar()->addMenu("&Copy as command");
  add_view_action(
      copy, "copy_view", "&3D view", Qt::CTRL | Qt::SHIFT | Qt::Key_C, [this](const View& view) {
        const QSize size =
            workspace_.frames.size().isEmpty() ? QSize(1000, 1000) : workspace_.frames.size();
        copy_command(session_, command_line(view.frame(size.width(), size.height())));
      });
  add_view_action(copy, "copy_statistics", "&Statistics", {}, [this](const View& view) {
    auto median = view.request<wire::MedianRequest>();
    median.set_mad(true);
    copy_command(session_, command_line(view.request<wire::StatsRequest>()) +
                               session_.server_option() + " && " + command_line(median));
  });
  add_view_action(copy, "copy_flux", "&Flux in the aperture", {}, [this](const View& view) {
    const std::optional<wire::SpectrumRequest> flux = view.flux(view.line_channels);
    if (!flux) throw Error("Choose a region, or give the spectrum a radius.");
    copy_command(session_, command_line(*flux));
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

}  // namespace teravox::gui
