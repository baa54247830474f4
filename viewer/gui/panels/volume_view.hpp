// The 3D view paints the newest frame, and turns mouse movements into changes of the viewpoint.
#pragma once

#include <QWidget>

#include "viewer/figures/volume_painter.hpp"
#include "viewer/gui/panels/stale_mark.hpp"
#include "viewer/gui/service/workspace.hpp"

namespace teravox::gui {

/// Combines a frame with the view's current labels and marks. `has_marks` adds the crosshair.
std::optional<VolumeScene> scene_of(const Workspace& workspace, const Frame& frame, bool has_marks);

class VolumeView : public QWidget {
 public:
  explicit VolumeView(Workspace& workspace);

  /// Multiplies the zoom by `factor`, and keeps the point under `place` fixed.
  void zoom_at(QPointF place, double factor, Pace pace);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void hideEvent(QHideEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;

 private:
  [[nodiscard]] QString placeholder() const;
  /// Returns the offset in voxels from the middle of the view to a place in the widget.
  [[nodiscard]] Point offset_of(const View& view, QPointF place) const;
  void paint_hidden_flux(QPainter& painter) const;
  void turn(QPointF degrees);
  void pick(QPointF place);

  Workspace& workspace_;
  Session& session_;
  StaleMark stale_mark_{*this};
  QPointF last_place_;
  bool has_dragged_ = false;
  std::uint64_t pick_call_ = 0;
};

}  // namespace teravox::gui
