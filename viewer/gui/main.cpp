// teravox-viewer

#include <QApplication>
#include <QFileInfo>
#include <QIcon>
#include <QJsonDocument>
#include <QJsonObject>
#include <QStandardPaths>
#include <QThreadPool>
#include <QTimer>
#include <iostream>

#include "common/base/text.hpp"
#include "viewer/figures/orders.hpp"
#include "viewer/figures/paper.hpp"
#include "viewer/gui/model/view_file.hpp"
#include "viewer/gui/output/figures.hpp"
#include "viewer/gui/output/saving.hpp"
#include "viewer/gui/window/main_window.hpp"
#include "viewer/options/viewer_options.hpp"

namespace teravox::gui {
namespace {

/// A view that is saved later must find the file from any folder.
std::string lasting_path(const ViewerOptions& options, const std::string& path) {
  if (!options.server.empty() || path.starts_with('@')) return path;
  return QFile::encodeName(QFileInfo(QFile::decodeName(path.c_str())).absoluteFilePath())
      .toStdString();
}

WholeView first_view(const ViewerOptions& options) {
  WholeView view = options.view.empty() ? WholeView{} : read_view(options.view);
  if (options.cubes.size() + view.others.size() > limits::most_cubes)
    throw usage_error("the viewer holds up to " + std::to_string(limits::most_cubes) + " cubes");
  Index last_id = view.current.id;
  for (const ViewState& other : view.others) last_id = greater(last_id, other.id);
  for (const std::string& path : options.cubes) {
    ViewState& state = &path == &options.cubes.front() ? view.current : view.others.emplace_back();
    if (&state != &view.current) state.id = ++last_id;
    state.file.path = lasting_path(options, path);
  }
  adopt_choices(view.current.file, options.cube);
  return view;
}

/// Runs the window until the session has nothing left to do. Throws the first failure.
void settle(Session& session) {
  QEventLoop loop;
  std::optional<Error> failure;
  const auto fail = [&](const QString& message, Fault fault) {
    if (!failure) failure = Error(message.toStdString(), fault);
    loop.quit();
  };
  QObject::connect(&session, &Session::failed, &loop, fail);
  QObject::connect(&session.client(), &ServiceClient::lost, &loop, fail);
  // Idle twice in a row, since showing a result can resize a panel, which then asks again.
  QTimer timer;
  QObject::connect(&timer, &QTimer::timeout, &loop, [&, was_idle = false]() mutable {
    if (std::exchange(was_idle, session.is_idle()) && was_idle) loop.quit();
  });
  timer.start(20);
  loop.exec();
  if (failure) throw Error(*failure);
}

void write_and_exit(const ViewerOptions& options, Workspace& workspace, MainWindow& window) {
  QObject::connect(&workspace.session, &Session::warned, &window, [](const QString& text) {
    std::cerr << "teravox-viewer: warning: " << text.toStdString() << '\n';
  });
  settle(workspace.session);
  if (!options.screenshot.empty()) {
    const QImage picture = window.grab().toImage();
    const auto paint = [&](QPainter& painter, const QRectF& bounds) {
      painter.drawImage(bounds, picture);
    };
    write_figure(options.screenshot, options.overwrite, {picture.size(), paint}, picture.size());
  }
  if (options.figure.empty()) return;
  const QSize size = options.width > 0 ? QSize(options.width, options.height) : QSize(2400, 1800);
  if (window.main_map() != nullptr) {
    // A map is fetched at the resolution that it has on the screen.
    window.main_map()->setFixedSize(size.boundedTo({4096, 4096}));
    settle(workspace.session);
    if (!window.main_map()->scene()) throw Error("the map could not be made");
    return write_figure(options.figure, options.overwrite,
                        centred_on_page(figure_of(*window.main_map()), size), size);
  }
  QTimer::singleShot(0, &window, [&, size] {
    new FigureJob(workspace, {options.figure}, size, options.overwrite);
  });
  settle(workspace.session);
}

void choose_platform(const ViewerOptions& options) {
  if (!qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM") || !qEnvironmentVariableIsEmpty("DISPLAY") ||
      !qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY"))
    return;
  if (!options.is_batch())
    throw Error(
        "there is no display; run the viewer on your desktop and give it --server, or use "
        "--screenshot, --export or `teravox render`");
  qputenv("QT_QPA_PLATFORM", "offscreen");
  qputenv("QT_LOGGING_RULES", "*.warning=false");
}

void run(int argc, char** argv) {
  // teravox hands its figures over so. People have no use for the option, so the help lacks it.
  constexpr std::string_view draw_option = "--draw=";
  if (argc == 2 && std::string_view(argv[1]).starts_with(draw_option))
    return serve_orders(argv[1] + draw_option.size());
  CommandLine command_line("teravox-viewer",
                           "Shows radio cubes in three dimensions, with their slices and spectra.",
                           "teravox-viewer cube.fits");
  ViewerOptions options;
  bool wants_json = false;
  Options declared = command_line.options();
  declared.flag("--json", wants_json, "Print one JSON object on exit");
  options.declare(declared);
  if (!command_line.parse(argc, argv)) return;
  options.check();
  if (!options.figure.empty()) check_figure_name(options.figure);
  const WholeView view = first_view(options);
  choose_platform(options);

  int own_arguments = 1;
  const QApplication application(own_arguments, argv);
  QApplication::setOrganizationName("teravox");
  QApplication::setApplicationName("teravox-viewer");
  QApplication::setDesktopFileName("teravox");
  QApplication::setWindowIcon(QIcon::fromTheme("teravox"));
  Workspace workspace;
  MainWindow window(workspace, !options.is_batch());
  if (options.width > 0 && options.figure.empty()) window.resize(options.width, options.height);
  std::vector<std::string> service_options = options.shape.as_given;
  if (options.shape.storage.summary_cache.empty()) {
    const QString cache = QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation);
    if (!cache.isEmpty())
      service_options.push_back("--summary-cache=" +
                                QFile::encodeName(cache + "/teravox").toStdString());
  }
  workspace.session.connect_to({options.server, service_options});
  workspace.cubes.open(view, {options.cube.box().begin(), options.cube.box().end()});
  for (const std::string& path : options.cubes)
    Q_EMIT workspace.cubes.file_opened(lasting_path(options, path));
  window.show();
  if (options.is_batch()) {
    write_and_exit(options, workspace, window);
  } else {
    window.join_samp_hub();
    QApplication::exec();
  }
  QThreadPool::globalInstance()->waitForDone();
  const auto name = [](const std::string& path) {
    return path.empty() ? QJsonValue() : QJsonValue(QString::fromStdString(path));
  };
  if (wants_json)
    std::cout << QJsonDocument(QJsonObject{{"screenshot", name(options.screenshot)},
                                           {"output", name(options.figure)}})
                     .toJson(QJsonDocument::Compact)
                     .toStdString()
              << '\n';
}

}  // namespace
}  // namespace teravox::gui

int main(int argc, char** argv) {
  try {
    teravox::gui::run(argc, argv);
    return 0;
  } catch (...) {
    const teravox::Error error = teravox::current_error();
    std::cerr << "teravox-viewer: " << teravox::printable(error.what()) << '\n';
    return teravox::exit_status(error.fault());
  }
}
