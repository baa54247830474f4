#include "tests/viewer/desk.hpp"

#include <QAction>
#include <QComboBox>
#include <QDockWidget>
#include <QJsonDocument>
#include <QLineEdit>
#include <QMenuBar>
#include <QMimeData>
#include <QSettings>
#include <QTabBar>
#include <cmath>
#include <random>

#include "common/formats/images/fits_writer.hpp"
#include "viewer/figures/volume_painter.hpp"

namespace teravox::gui {
namespace {

constexpr double rest_hz = 1420405751.768;
constexpr int patience_ms = 60'000;

void require(bool holds, const char* what) {
  if (!holds) qFatal("waited in vain for %s", what);
}

}  // namespace

float known::value(Voxel voxel) {
  if (voxel.z == blank_channel) return blank;
  std::minstd_rand engine(static_cast<std::uint32_t>(
      scrambled(static_cast<std::uint64_t>(voxel.x + 5000 * (voxel.y + 5000 * voxel.z)))));
  const auto source = [voxel](Voxel middle) {
    return std::exp(-static_cast<double>(dot(voxel - middle, voxel - middle)) / 8);
  };
  const double sigma = voxel.x < 32 ? 0.001 : 0.006;
  return static_cast<float>(sigma * std::normal_distribution()(engine) + 0.3 * source(bright) +
                            0.015 * source(faint));
}

double known::radio_km_s(double channel) {
  return 299792.458 * (1 - (1.41e9 + 2e4 * channel) / rest_hz);
}

void known::write_cube(const std::string& path, const Box& whole) {
  HeaderCards cards;
  const std::array<std::tuple<const char*, const char*, double, double>, 3> axes{
      {{"RA---SIN", "deg", 180, -6.0 / 3600},
       {"DEC--SIN", "deg", -30, 6.0 / 3600},
       {"FREQ", "Hz", 1.41e9, 2e4}}};
  for (const int axis : memory_order) {
    const auto [type, unit, first, step] = axes.at(axis);
    cards.set_text(axis_key("CTYPE", axis), type);
    cards.set_text(axis_key("CUNIT", axis), unit);
    cards.set_number(axis_key("CRVAL", axis), first);
    cards.set_number(axis_key("CDELT", axis), step);
    cards.set_number(axis_key("CRPIX", axis), 1);
  }
  for (const char* key : {"BMAJ", "BMIN"}) cards.set_number(key, 18.0 / 3600);
  cards.set_number("RESTFRQ", rest_hz);
  cards.set_text("BUNIT", "Jy/beam");
  cards.set_text("SPECSYS", "LSRK");
  cards.set_text("OBJECT", "<b>Two sources</b>");
  std::vector<float> values(static_cast<std::size_t>(whole.volume()));
  for (Index offset = 0; offset < whole.volume(); ++offset)
    values[offset] = value(whole.voxel_at(offset));
  OutputFile file(path, true);
  FitsWriter fits(file);
  fits.begin_image({whole.end.x, whole.end.y, whole.end.z}, cards);
  fits.write(values);
  fits.commit();
}

Desk::Desk(bool opens) {
  QCoreApplication::setOrganizationName("teravox");
  QCoreApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
  QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, path(".settings"));
  qputenv("SAMP_HUB", "std-lockurl:file://" + path("hub.lock").toUtf8());
  known::write_cube(path("cube.fits").toStdString());
  start_service();
  window = std::make_unique<MainWindow>(workspace);
  window->resize(1350, 700);
  window->show();
  // The window began at the size of the test platform's small screen.
  window->resizeDocks({&find<QDockWidget>("Slices dock")}, {405}, Qt::Horizontal);
  require(QTest::qWaitForWindowActive(window.get()), "the window");
  QObject::connect(&dialog_watch_, &QTimer::timeout, [this] {
    QWidget* dialog = QApplication::activeModalWidget();
    if (dialog == nullptr || dialog == answered_ || answers_.empty()) return;
    answered_ = dialog;
    const auto answer = answers_.front();
    answers_.erase(answers_.begin());
    answer(*dialog);
  });
  dialog_watch_.start(10);
  if (!opens) return;
  workspace.session.connect_to({path("run.url").toStdString()});
  workspace.cubes.open_file("cube.fits");
  settle();
}

Desk::~Desk() {
  if (const QString folder = qEnvironmentVariable("TERAVOX_SCREENSHOTS"); !folder.isEmpty())
    window->grab().save(folder + '/' + QTest::currentTestFunction() + ".png");
  service.terminate();
  service.waitForFinished();
}

void Desk::start_service(const QStringList& options) {
  QFile::remove(path("run.url"));
  service.start(TERAVOX_BIN "/teravox-server",
                QStringList{"--root", folder_.path(), "--url-file", path("run.url")} + options);
  require(QTest::qWaitFor([this] { return QFile::exists(path("run.url")); }, patience_ms),
          "the service");
}

const Frame& Desk::frame() const {
  const std::optional<Frame>& drawn = workspace.frames.frame();
  if (!drawn) qFatal("no frame is drawn");
  return *drawn;
}

void Desk::settle() {
  int idle_turns = 0;
  require(QTest::qWaitFor(
              [&] { return (idle_turns = workspace.session.is_idle() ? idle_turns + 1 : 0) > 2; },
              patience_ms),
          "the panels");
  if (QApplication::activeModalWidget() != nullptr || window->isActiveWindow()) return;
  window->activateWindow();
  require(QTest::qWaitForWindowActive(window.get()), "the window");
}

QPoint Desk::in_window(const QWidget& widget, QPointF place) const {
  if (!widget.isVisible()) qFatal("%s is hidden", qPrintable(widget.objectName()));
  return widget.mapTo(window.get(), place).toPoint();
}

void Desk::show(const QString& title) {
  for (QTabBar* bar : window->findChildren<QTabBar*>()) {
    for (int tab = 0; tab < bar->count() && bar->isVisible(); ++tab) {
      if (bar->tabText(tab) == title) return click(*bar, bar->tabRect(tab).center());
    }
  }
  qFatal("no tab is called %s", qPrintable(title));
}

void Desk::click(const QString& name) { click(find(name), QPointF(10, find(name).height() / 2.0)); }

void Desk::click(QWidget& widget, QPointF place) {
  QTest::mouseClick(window->windowHandle(), Qt::LeftButton, {}, in_window(widget, place));
  settle();
}

void Desk::double_click(QWidget& widget, QPointF place) {
  QTest::mouseDClick(window->windowHandle(), Qt::LeftButton, {}, in_window(widget, place));
  settle();
}

void Desk::hover(QWidget& widget, QPointF place) {
  for (const QPointF step : {place + QPointF(1, 1), place})
    QTest::mouseMove(window->windowHandle(), in_window(widget, step));
}

void Desk::drag(QWidget& widget, QPointF from, QPointF to, Qt::KeyboardModifiers keys,
                const std::function<void()>& meanwhile) {
  QWindow* handle = window->windowHandle();
  QTest::mousePress(handle, Qt::LeftButton, keys, in_window(widget, from));
  for (const double part : {0.25, 0.5, 0.75, 1.0})
    QTest::mouseEvent(QTest::MouseMove, handle, Qt::NoButton, keys,
                      in_window(widget, from + part * (to - from)));
  if (meanwhile) meanwhile();
  QTest::mouseRelease(handle, Qt::LeftButton, keys, in_window(widget, to));
  settle();
}

void Desk::wheel(QWidget& widget, QPointF place, int notches) {
  QWheelEvent event(place, widget.mapToGlobal(place), {}, {0, 120 * notches}, Qt::NoButton, {},
                    Qt::NoScrollPhase, false);
  QApplication::sendEvent(&widget, &event);
  settle();
}

void Desk::press(Qt::Key key, Qt::KeyboardModifiers keys) {
  QTest::keyClick(window->windowHandle(), key, keys);
  settle();
}

void type_into(QWidget& field, const QString& text) {
  field.setFocus();
  QTest::keyClick(&field, Qt::Key_A, Qt::ControlModifier);
  QTest::keyClicks(&field, text);
}

void Desk::type(const QString& name, const QString& text) {
  type_into(find(name), text);
  QTest::keyClick(&find(name), Qt::Key_Return);
  settle();
}

void Desk::choose(const QString& name, const QString& item) {
  auto& box = find<QComboBox>(name);
  const int index = box.findText(item, Qt::MatchStartsWith);
  if (index < 0) qFatal("%s does not offer %s", qPrintable(name), qPrintable(item));
  for (int steps = box.count(); steps > 0 && box.currentIndex() != index; --steps)
    QTest::keyClick(&box, box.currentIndex() < index ? Qt::Key_Down : Qt::Key_Up);
  settle();
}

void Desk::trigger(const QString& action) {
  find<QAction>(action).trigger();
  settle();
}

void Desk::pick(const QString& menu, const QStringList& items) {
  const auto named = [](const QWidget& holder, const QString& text) -> QAction* {
    for (QAction* action : holder.actions()) {
      if (action->isVisible() && action->text().remove('&').startsWith(text)) return action;
    }
    return nullptr;
  };
  // A button's menu has an event loop of its own.
  QTimer clicker;
  QStringList left = items;
  QObject::connect(&clicker, &QTimer::timeout, [&] {
    auto* open = qobject_cast<QMenu*>(QApplication::activePopupWidget());
    if (open == nullptr || left.empty()) return;
    QAction* action = named(*open, left.front());
    if (action == nullptr && open->activeAction() != nullptr) return;
    if (action == nullptr || !action->isEnabled())
      qFatal("no item is called %s", qPrintable(left[0]));
    left.pop_front();
    QTest::mouseClick(open, Qt::LeftButton, {}, open->actionGeometry(action).center());
  });
  clicker.start(5);
  QMenuBar& bar = *window->menuBar();
  if (QAction* title = named(bar, menu)) {
    QTest::mouseClick(&bar, Qt::LeftButton, {}, bar.actionGeometry(title).center());
  } else {
    QTest::mouseClick(&find(menu), Qt::LeftButton);
  }
  require(QTest::qWaitFor([&] { return left.empty(); }, patience_ms), "the menu");
  settle();
}

void Desk::drag_in(const QString& plot, QPointF from, QPointF to, Qt::KeyboardModifiers keys) {
  drag(find(plot), in_plot(plot, from.x(), from.y()), in_plot(plot, to.x(), to.y()), keys);
}

void Desk::click_in(const QString& plot, QPointF place) {
  click(find(plot), in_plot(plot, place.x(), place.y()));
}

void Desk::drop(const QString& name) {
  QMimeData data;
  data.setUrls({QUrl::fromLocalFile(path(name))});
  QDragEnterEvent enter(QPoint(600, 300), Qt::CopyAction, &data, Qt::LeftButton, {});
  QApplication::sendEvent(window.get(), &enter);
  QDropEvent event({600, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
  QApplication::sendEvent(window.get(), &event);
  settle();
}

void Desk::on_file_dialog(const QString& name) {
  on_dialog([file = path(name)](QWidget& dialog) {
    auto* field = dialog.findChild<QLineEdit*>("fileNameEdit");
    field->setText(file);
    QTest::keyClick(field, Qt::Key_Return);
  });
}

QPointF Desk::in_volume(Voxel voxel) const {
  return Projection(frame().camera, find("volume").rect()).to_screen(to_point(voxel));
}

QColor Desk::colour_at(const QString& name, QPointF place) const {
  const QImage picture = find(name).grab().toImage();
  return picture.pixelColor(static_cast<int>(place.x() * picture.devicePixelRatio()),
                            static_cast<int>(place.y() * picture.devicePixelRatio()));
}

QPointF Desk::brightest() const {
  const QImage& image = frame().image;
  std::vector<QPointF> places;
  int most = 0;
  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); ++x) {
      const int level = qGray(image.pixel(x, y));
      if (level > most) places.clear();
      if (level >= most) places.emplace_back(x + 0.5, y + 0.5);
      most = std::max(most, level);
    }
  }
  return places[places.size() / 2] * find("volume").width() / image.width();
}

QByteArray Desk::shell(const QString& line) const {
  QProcess process;
  process.setWorkingDirectory(folder_.path());
  process.start("bash", {"-c", "PATH='" TERAVOX_BIN "':$PATH; unset TERAVOX_SERVER; " + line});
  if (!process.waitForFinished(patience_ms) || process.exitCode() != 0)
    qFatal("%s: %s", qPrintable(line), process.readAllStandardError().constData());
  return process.readAllStandardOutput();
}

QJsonObject Desk::answer(const QString& words) const {
  return QJsonDocument::fromJson(shell("teravox " + words + " --json")).object();
}

QByteArray Desk::read(const QString& name) const {
  QFile file(path(name));
  return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

void Desk::write(const QString& name, const QByteArray& bytes) const {
  QFile file(path(name));
  require(file.open(QIODevice::WriteOnly) && file.write(bytes) == bytes.size(), "a file");
}

QByteArray Desk::python(const QString& script) const {
  write("script.py",
        "import numpy as np, astropy.units as u\nfrom astropy.io import fits\n"
        "from astropy.wcs import WCS\nfrom astropy.coordinates import SkyCoord\n" +
            script.toUtf8());
  return shell("/usr/bin/python3 -B -W ignore script.py").trimmed();
}

int Desk::ink_near(const QString& widget, QPointF place, QColor colour, int reach) const {
  const QRect around(place.toPoint() - QPoint(reach, reach), 2 * QSize(reach, reach));
  return count_of(find(widget).grab(around).toImage(), colour, 70);
}

int count_of(const QImage& image, QColor colour, int tolerance) {
  int count = 0;
  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); ++x) {
      const QColor pixel = image.pixelColor(x, y);
      count +=
          std::max({std::abs(pixel.red() - colour.red()), std::abs(pixel.green() - colour.green()),
                    std::abs(pixel.blue() - colour.blue())}) <= tolerance
              ? 1
              : 0;
    }
  }
  return count;
}

}  // namespace teravox::gui
