// The widget that shows a plot, with zooming and panning.
#pragma once

#include <QWidget>
#include <optional>

#include "viewer/figures/plot_scene.hpp"
#include "viewer/gui/panels/stale_mark.hpp"

namespace teravox::gui {

using namespace figures;

/// A title starts with this if the plot's tool tip has a warning. Figures leave it out.
inline constexpr const char* doubt_sign = "⚠ ";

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
  void set_view(Interval x, Interval y);
  void keep_zoom_on_double_click(bool keeps = true) { double_click_zooms_out_ = !keeps; }
  void set_placeholder(const QString& text);
  /// `add` is given the layers of each scene, and again those of this one when relayer() is called.
  void layer_with(std::function<void(MapLayers&)> add) { add_layers_ = std::move(add); }
  void relayer();
  /// Gives the colour bar a fixed width, so that plots of one size have their maps in one place.
  void fix_bar_width(bool is_fixed);

  /// The plot is veiled while that feed's result is stale.
  void watch(const AnyFeed& feed) { stale_mark_.watch(feed); }
  [[nodiscard]] bool is_stale() const { return stale_mark_.is_stale(); }

 Q_SIGNALS:
  // These give places in data coordinates. Only the left button causes presses, drags and clicks.
  void pressed(QPointF place, Qt::KeyboardModifiers keys);
  void dragged(QPointF place);
  void released();
  void double_clicked(QPointF place);
  void hovered(QPointF place);
  void left();
  /// This is emitted after zooming, panning, resizing, showing or hiding.
  void view_changed();
  /// What is painted then is on the screen only, and in no figure.
  void painted(QPainter& painter, const teravox::figures::PlotMap& map);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void showEvent(QShowEvent* event) override;
  void hideEvent(QHideEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;

 private:
  enum class Drag : std::uint8_t { none, data, view };

  QString placeholder_;
  StaleMark stale_mark_{*this};
  std::function<void(MapLayers&)> add_layers_;
  bool has_fixed_bar_ = false;
  std::optional<PlotScene> scene_;
  Interval x_;
  Interval y_;
  Drag drag_ = Drag::none;
  QPointF grabbed_;
  bool double_click_zooms_out_ = true;
};

/// Returns those of a range's voxels that an axis shows, wholly or in part.
Range voxels_in_sight(Interval visible, Range all);

}  // namespace teravox::gui
