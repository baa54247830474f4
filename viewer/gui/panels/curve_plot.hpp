// Plots values against the channel or along a line. The plot shows the crosshair, and can move it.
#pragma once

#include "viewer/figures/curve_scenes.hpp"
#include "viewer/gui/panels/plot.hpp"
#include "viewer/gui/service/session.hpp"

namespace teravox::gui {

class CurvePlot : public Plot {
 public:
  CurvePlot(Session& session, const QString& name, const QString& placeholder);

  void set_curve(std::optional<Curve> curve);
  [[nodiscard]] const Curve& curve() const { return curve_; }

 private:
  void refresh();
  [[nodiscard]] Index index_at(double place) const;
  [[nodiscard]] Voxel voxel_of(const View& view, Index index) const;
  void paint_crosshair_line(QPainter& painter, const PlotMap& map) const;
  void hover(QPointF place);
  void drag(QPointF place);

  Session& session_;
  Curve curve_;
};

}  // namespace teravox::gui
