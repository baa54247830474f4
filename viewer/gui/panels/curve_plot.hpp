// Plots values against the channel or along a line. The plot shows the crosshair and the line's
// channels, and can move both.
#pragma once

#include "viewer/figures/curve_scenes.hpp"
#include "viewer/gui/panels/plot.hpp"
#include "viewer/gui/service/session.hpp"

namespace teravox::gui {

class CurvePlot : public Plot {
 public:
  CurvePlot(Session& session, const QString& name, const QString& placeholder);

  void set_curve(std::optional<Curve> curve);
  /// `paint` is given the painter after the curve has been drawn.
  void paint_over(std::function<void(QPainter&, const PlotMap&)> paint) {
    over_ = std::move(paint);
  }
  /// While this is on, or Shift is held, a drag chooses the line's channels. So does a drag of
  /// either end of them.
  void choose_channels(bool chooses) { chooses_channels_ = chooses; }
  [[nodiscard]] const Curve& curve() const { return curve_; }

 private:
  void refresh();
  [[nodiscard]] Index index_at(double place) const;
  [[nodiscard]] Voxel voxel_of(const View& view, Index index) const;
  void paint_crosshair_line(QPainter& painter, const PlotMap& map) const;
  void hover(QPointF place);
  void paint_line_channels(QPainter& painter, const PlotMap& map) const;
  void press(QPointF place, Qt::KeyboardModifiers keys);
  void drag(QPointF place);

  Session& session_;
  Curve curve_;
  std::function<void(QPainter&, const PlotMap&)> over_;
  bool chooses_channels_ = false;
  std::optional<Index> anchor_;  ///< This end of the channels stays while the other is dragged.
};

}  // namespace teravox::gui
