#include "viewer/gui/output/saving.hpp"

#include <QAction>
#include <QClipboard>
#include <QFileDialog>
#include <QGuiApplication>
#include <QSettings>

#include "viewer/drawing/page.hpp"
#include "viewer/figures/paper.hpp"
#include "viewer/files/image_file.hpp"
#include "viewer/gui/output/figures.hpp"

namespace teravox::gui {
namespace {

std::string run_dialog(QFileDialog& dialog) {
  QSettings settings;
  dialog.setDirectory(settings.value("folder", QDir::currentPath()).toString());
  if (dialog.exec() != QDialog::Accepted) return "";
  const QString path = dialog.selectedFiles().value(0);
  settings.setValue("folder", QFileInfo(path).absolutePath());
  return QFile::encodeName(path).toStdString();
}

/// An action that tells why it does nothing while the plot is empty.
void offer(Plot& plot, Session& session, const char* menu, const QString& name, const QString& text,
           const std::function<void(const View&)>& act) {
  QAction* action = plot.addAction(text, &plot, [=, &plot, &session] {
    const std::optional<View> view = session.loaded_view();
    if (view && plot.scene() && !plot.is_stale()) return act(*view);
    Q_EMIT session.remarked(plot.scene() ? "That panel is not up to date yet."
                                         : "That panel shows nothing yet.");
  });
  action->setObjectName(plot.objectName() + '_' + name);
  action->setProperty(menu_property, menu);
}

}  // namespace

Figure figure_of(const Plot& plot) {
  const PlotMap shown = plot.map();
  PlotScene scene = plot.scene().value();
  scene.title.remove(doubt_sign);
  return plot_figure(scene, shown.x, shown.y, page::column_mm * page::units_per_mm);
}

void offer_picture(Plot& plot, Session& session, const QString& what) {
  offer(plot, session, "save", "picture", "Save as a picture…",
        [=, &plot, &session](const View& /*view*/) {
          const std::string path = ask_to_save(plot, "Save the plot",
                                               suggested_name(session, what, "png"), figure_filter);
          if (path.empty()) return;
          session.attempt([&] {
            if (!plot.scene()) return;
            const Figure figure = figure_of(plot);
            write_figure(path, true, figure, figure.pixels(page::usual_dpi));
            announce_saved(session, path);
          });
        });
}

std::string ask_to_open(QWidget& parent, const QString& title, const QString& filter) {
  QFileDialog dialog(&parent, title, "", filter + ";;All files (*)");
  dialog.setFileMode(QFileDialog::ExistingFile);
  return run_dialog(dialog);
}

std::string ask_to_save(QWidget& parent, const QString& title, const QString& suggestion,
                        const QString& filter) {
  QFileDialog dialog(&parent, title, "", filter);
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  dialog.setDefaultSuffix(QFileInfo(suggestion).suffix());
  QObject::connect(&dialog, &QFileDialog::filterSelected, &dialog,
                   [&dialog](const QString& chosen) {
                     dialog.setDefaultSuffix(chosen.section("*.", -1).chopped(1));
                   });
  dialog.selectFile(suggestion);
  return run_dialog(dialog);
}

QString suggested_name(const Session& session, const QString& what, const QString& extension) {
  return QFileInfo(session.cube_name().remove('@')).baseName() + '-' + what + '.' + extension;
}

void announce_saved(Session& session, const std::string& path) {
  Q_EMIT session.remarked("Saved " + shown(path));
}

void save_text(Session& session, const std::string& path, const std::string& text) {
  if (path.empty()) return;
  session.attempt([&] {
    OutputFile file(path, true);
    file.write(text);
    file.commit();
    announce_saved(session, path);
  });
}

std::uint64_t write_fits(Session& session, const std::string& path,
                         const google::protobuf::MessageLite& request, const QObject* owner,
                         const std::function<void()>& done,
                         const std::function<void(const Error&)>& failed) {
  const auto file =
      std::make_shared<ImageFile>(std::make_unique<OutputFile>(path, true), command_line(request));
  const auto commit = [&session, file, done](const wire::Reply& reply) {
    session.pass_on_warnings(reply);
    file->commit();
    done();
  };
  const auto report = [&session, path](const Error& error) {
    session.report(Error(path + " was not saved: " + error.what()));
  };
  return session.client().call(
      request, owner,
      {commit, failed ? failed : report, [file](const std::string& part) { file->take(part); }});
}

void save_fits(QWidget& parent, Session& session, const QString& what,
               const google::protobuf::MessageLite& request) {
  const std::string path =
      ask_to_save(parent, "Save as FITS", suggested_name(session, what, "fits"), "FITS (*.fits)");
  if (path.empty()) return;
  session.attempt([&] {
    write_fits(session, path, request, &session,
               [&session, path] { announce_saved(session, path); });
  });
}

void copy_command(Session& session, const std::string& command) {
  QGuiApplication::clipboard()->setText(QString::fromStdString(command + session.server_option()));
  Q_EMIT session.remarked("Copied the command.");
}

void offer_csv(Plot& plot, Session& session, const QString& what,
               const std::function<void(OutputFile&)>& write) {
  offer(plot, session, "save", "csv", "Save as CSV…", [=, &plot, &session](const View& /*view*/) {
    const std::string path =
        ask_to_save(plot, "Save as CSV", suggested_name(session, what, "csv"), "CSV (*.csv)");
    if (path.empty() || !plot.scene()) return;
    session.attempt([&] {
      OutputFile file(path, true);
      write(file);
      announce_saved(session, path);
    });
  });
  offer_picture(plot, session, what);
}

void offer_command(Plot& plot, Session& session,
                   const std::function<std::string(const View&)>& command) {
  offer(plot, session, "copy", "command", "Copy as command",
        [=, &session](const View& view) { copy_command(session, command(view)); });
}

void offer_fits(Plot& plot, Session& session, const QString& what,
                const std::function<void(const View&)>& save) {
  offer(plot, session, "save", "fits", "Save as FITS…", save);
  offer_picture(plot, session, what);
}

}  // namespace teravox::gui
