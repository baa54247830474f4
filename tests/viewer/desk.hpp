// A viewer's window on a real service and a known cube, driven through the window system's events.
#pragma once

#include <QApplication>
#include <QJsonObject>
#include <QLabel>
#include <QPointer>
#include <QProcess>
#include <QTemporaryDir>
#include <QTest>

#include "viewer/gui/panels/plot.hpp"
#include "viewer/gui/window/main_window.hpp"

namespace teravox::gui {

/// 64 x 48 x 40 voxels of 6 arcsec and 20 kHz, from RA 12h, Dec -30 and 1.41 GHz, with an 18 arcsec
/// beam.
namespace known {
inline constexpr Box box{{}, {64, 48, 40}};
inline constexpr Voxel bright{48, 36, 30};
/// Below the loudest noise, but 15 sigma where it is.
inline constexpr Voxel faint{8, 12, 10};
inline constexpr Index blank_channel = 38;

float value(Voxel voxel);
double radio_km_s(double channel);
void write_cube(const std::string& path, const Box& whole = box);
}  // namespace known

class Desk {
 public:
  /// With `opens`, it connects and shows cube.fits.
  explicit Desk(bool opens = true);
  Desk(const Desk&) = delete;
  Desk& operator=(const Desk&) = delete;
  ~Desk();

  [[nodiscard]] QString path(const QString& name) const { return folder_.filePath(name); }
  void start_service();

  template <class T = QWidget>
  [[nodiscard]] T& find(const QString& name) const {
    T* found = window->findChild<T*>(name);
    if (found == nullptr) qFatal("the window has no %s", qPrintable(name));
    return *found;
  }
  [[nodiscard]] QString text(const QString& label) const { return find<QLabel>(label).text(); }
  [[nodiscard]] const ViewState& state() const { return workspace.session.state(); }
  [[nodiscard]] const Frame& frame() const;
  /// Waits until every panel has its result.
  void settle();

  /// Clicks the tab of a dock.
  void show(const QString& title);
  void click(const QString& name);
  void click(QWidget& widget, QPointF place);
  void double_click(QWidget& widget, QPointF place);
  void hover(QWidget& widget, QPointF place);
  /// `meanwhile` runs before the button is released.
  void drag(QWidget& widget, QPointF from, QPointF to, Qt::KeyboardModifiers keys = {},
            const std::function<void()>& meanwhile = nullptr);
  void wheel(QWidget& widget, QPointF place, int notches);
  void press(Qt::Key key, Qt::KeyboardModifiers keys = {});
  /// Replaces a field's text, and presses Enter.
  void type(const QString& name, const QString& text);
  void choose(const QString& name, const QString& item);
  void trigger(const QString& action);
  /// Queues what to do with the next modal dialog.
  void on_dialog(std::function<void(QWidget& dialog)> answer) {
    answers_.push_back(std::move(answer));
  }
  void on_file_dialog(const QString& name);

  /// Where a data point is in a plot, and a voxel in the 3D view.
  [[nodiscard]] QPointF in_plot(const QString& name, double x, double y) const {
    return find<Plot>(name).map().to_screen({x, y});
  }
  [[nodiscard]] QPointF in_volume(Voxel voxel) const;
  [[nodiscard]] QColor colour_at(const QString& name, QPointF place) const;
  /// The brightest pixel of the frame, as a place in the 3D view.
  [[nodiscard]] QPointF brightest() const;

  /// Runs a line in a shell, in the folder and with teravox on the PATH, and returns what it
  /// prints.
  QByteArray shell(const QString& line) const;
  [[nodiscard]] QJsonObject answer(const QString& words) const;
  [[nodiscard]] QByteArray read(const QString& name) const;

  QProcess service;
  Workspace workspace;
  std::unique_ptr<MainWindow> window;

 private:
  [[nodiscard]] QPoint in_window(const QWidget& widget, QPointF place) const;

  QTemporaryDir folder_;
  QTimer dialog_watch_;
  std::vector<std::function<void(QWidget&)>> answers_;
  QPointer<QWidget> answered_;
};

void type_into(QWidget& field, const QString& text);
/// How many pixels are near a colour.
int count_of(const QImage& image, QColor colour, int tolerance = 12);
inline bool is_near(QPointF a, QPointF b, double distance) {
  return QLineF(a, b).length() <= distance;
}

}  // namespace teravox::gui
