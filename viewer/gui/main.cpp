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
#include "viewer/gui/model/view_file.hpp"
#include "viewer/gui/output/figures.hpp"
#include "viewer/gui/window/main_window.hpp"
#include "viewer/options/viewer_options.hpp"

namespace teravox::gui {
namespace {

ViewState first_view(const ViewerOptions& options) {
  ViewState state = options.view.empty() ? ViewState{} : read_view(options.view);
  if (!options.cubes.empty()) {
    const std::string& path = options.cubes.front();
    // A view that is saved later must find the file from any folder.
    const bool is_local = options.server.empty() && !path.starts_with('@');
    state.file.path =
        is_local ? QFile::encodeName(QFileInfo(QFile::decodeName(path.c_str())).absoluteFilePath())
                       .toStdString()
                 : path;
  }
  const wire::CubeRef& cube = options.cube;
  if (!cube.hdu().empty()) state.file.hdu = cube.hdu();
  if (!cube.stokes().empty()) state.file.stokes = cube.stokes();
  if (cube.has_rest_frequency_hz() || cube.has_rest_wavelength_m())
    state.file.rest_frequency_hz = state.file.rest_wavelength_m = std::nullopt;
  if (cube.has_rest_frequency_hz()) state.file.rest_frequency_hz = cube.rest_frequency_hz();
  if (cube.has_rest_wavelength_m()) state.file.rest_wavelength_m = cube.rest_wavelength_m();
  if (cube.beam_size() == 3) state.file.beam_deg = Point{cube.beam(0), cube.beam(1), cube.beam(2)};
  if (!cube.unit().empty()) state.file.unit = cube.unit();
  if (!cube.spectral_unit().empty()) state.file.spectral_unit = cube.spectral_unit();
  if (cube.native_velocity() != wire::CubeRef::AS_IN_HEADER)
    state.file.native_velocity = cube.native_velocity() == wire::CubeRef::RADIO ? "vrad" : "vopt";
  return state;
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
                           "Shows FITS cubes in three dimensions, with their slices and spectra.",
                           "teravox-viewer cube.fits");
  ViewerOptions options;
  bool wants_json = false;
  Options declared = command_line.options();
  declared.flag("--json", wants_json, "Print one JSON object on exit");
  options.declare(declared);
  if (!command_line.parse(argc, argv)) return;
  options.check();
  if (!options.figure.empty()) check_figure_name(options.figure);
  const ViewState state = first_view(options);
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
  workspace.session.open(state, {options.cube.box().begin(), options.cube.box().end()});
  window.show();
  if (options.is_batch()) {
    write_and_exit(options, workspace, window);
  } else {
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
