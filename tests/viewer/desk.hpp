// Drives a viewer's window with mouse and key events, on a real service and a known cube.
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

/// The test cube has 64 x 48 x 40 voxels of 6 arcsec and 20 kHz, and an 18 arcsec beam. Its first
/// voxel is at RA 12h, Dec -30 and 1.41 GHz.
namespace known {
inline constexpr Box box{{}, {64, 48, 40}};
inline constexpr Voxel bright{48, 36, 30};
/// This source is fainter than the cube's highest noise peaks, but 15 times its local noise.
inline constexpr Voxel faint{8, 12, 10};
inline constexpr Index blank_channel = 38;

float value(Voxel voxel);
double radio_km_s(double channel);
void write_cube(const std::string& path, const Box& whole = box);
}  // namespace known

class Desk {
 public:
  /// If `opens` is true, the viewer connects to the service and shows cube.fits.
  explicit Desk(bool opens = true);
  Desk(const Desk&) = delete;
  Desk& operator=(const Desk&) = delete;
  ~Desk();

  [[nodiscard]] QString path(const QString& name) const { return folder_.filePath(name); }
  void start_service(const QStringList& options = {"--clients", "3", "--backend", "cpu"});

  template <class T = QWidget>
  [[nodiscard]] T& find(const QString& name) const {
    auto* found = dynamic_cast<T*>(window->findChild<QObject*>(name));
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
  /// Clicks a menu of the menu bar, or else the button of that name, and then each of the items.
  void pick(const QString& menu, const QStringList& items);
  /// Drags between two places in a plot's data coordinates.
  void drag_in(const QString& plot, QPointF from, QPointF to, Qt::KeyboardModifiers keys = {});
  void click_in(const QString& plot, QPointF place);
  void drop(const QString& name);
  /// Queues what to do with the next modal dialog.
  void on_dialog(std::function<void(QWidget& dialog)> answer) {
    answers_.push_back(std::move(answer));
  }
  void on_file_dialog(const QString& name);

  /// These return where a data point lies in a plot, and where a voxel lies in the 3D view.
  [[nodiscard]] QPointF in_plot(const QString& name, double x, double y) const {
    return find<Plot>(name).map().to_screen({x, y});
  }
  [[nodiscard]] QPointF in_volume(Voxel voxel) const;
  [[nodiscard]] QColor colour_at(const QString& name, QPointF place) const;
  /// Returns the position in the 3D view of the frame's brightest pixel.
  [[nodiscard]] QPointF brightest() const;

  /// Runs `line` in bash, in the test's folder and with teravox on the PATH. Returns its output.
  QByteArray shell(const QString& line) const;
  [[nodiscard]] QJsonObject answer(const QString& words) const;
  [[nodiscard]] QByteArray read(const QString& name) const;
  void write(const QString& name, const QByteArray& bytes) const;
  /// Runs a script that has NumPy as np, and astropy's fits, WCS, SkyCoord and units as u.
  QByteArray python(const QString& script) const;
  /// Counts the pixels of about a colour that lie within `reach` of a place in a widget.
  [[nodiscard]] int ink_near(const QString& widget, QPointF place, QColor colour, int reach) const;
  [[nodiscard]] QString title_of(const QString& plot) const {
    return find<Plot>(plot).scene().value_or(PlotScene{}).title;
  }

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
/// Counts the pixels whose red, green and blue are all within `tolerance` of `colour`.
int count_of(const QImage& image, QColor colour, int tolerance = 12);
inline bool is_near(QPointF a, QPointF b, double distance) {
  return QLineF(a, b).length() <= distance;
}

}  // namespace teravox::gui
