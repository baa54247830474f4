// The widget that shows a plot, with zooming and panning.
#pragma once

#include <QWidget>
#include <optional>

#include "viewer/figures/plot_scene.hpp"

namespace teravox::gui {

using namespace figures;

/// The wheel zooms at the cursor, the middle button or Ctrl pans, and a double click zooms out.
class Plot : public QWidget {
  Q_OBJECT

 public:
  /// `placeholder` is shown while there is no scene.
  Plot(const QString& name, QString placeholder);

  /// An axis keeps its zoom if the new scene gives it the same range.
  void set_scene(std::optional<PlotScene> scene);
  [[nodiscard]] const std::optional<PlotScene>& scene() const { return scene_; }
  [[nodiscard]] PlotMap map() const;
  void zoom_out();
  void keep_zoom_on_double_click() { double_click_zooms_out_ = false; }

 Q_SIGNALS:
  // These give places in data coordinates. Only the left button causes presses, drags and clicks.
  void pressed(QPointF place, Qt::KeyboardModifiers keys);
  void dragged(QPointF place);
  void released();
  void double_clicked(QPointF place);
  void hovered(QPointF place);
  void left();
  /// This is emitted after zooming, panning or resizing.
  void view_changed();

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;

 private:
  enum class Drag : std::uint8_t { none, data, view };

  void set_view(Interval x, Interval y);

  QString placeholder_;
  std::optional<PlotScene> scene_;
  Interval x_;
  Interval y_;
  Drag drag_ = Drag::none;
  QPointF grabbed_;
  bool double_click_zooms_out_ = true;
};

}  // namespace teravox::gui
