// The 3D view: turns the mouse into edits of the viewpoint, and paints the newest frame.
#pragma once

#include <QWidget>

#include "viewer/figures/volume_painter.hpp"
#include "viewer/gui/service/workspace.hpp"

namespace teravox::gui {

/// A frame with the labels and marks that the view has now. `has_marks` adds the crosshair.
std::optional<VolumeScene> scene_of(const Workspace& workspace, const Frame& frame, bool has_marks);

class VolumeView : public QWidget {
 public:
  explicit VolumeView(Workspace& workspace);

  /// Multiplies the zoom, keeping a place in the widget where it is.
  void zoom_at(QPointF place, double factor, Pace pace);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;

 private:
  [[nodiscard]] QString placeholder() const;
  /// In voxels, from the middle of the view to a place in the widget.
  [[nodiscard]] Point offset_of(const View& view, QPointF place) const;
  void turn(QPointF degrees);
  void pick(QPointF place);

  Workspace& workspace_;
  Session& session_;
  QPointF last_place_;
  bool has_dragged_ = false;
  std::uint64_t pick_call_ = 0;
};

}  // namespace teravox::gui
