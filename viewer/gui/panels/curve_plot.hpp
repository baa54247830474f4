// Values against the channel or along a line, with a read-out, that follow and move the crosshair.
#pragma once

#include "viewer/gui/panels/plot.hpp"
#include "viewer/gui/service/session.hpp"

namespace teravox::gui {

struct Curve {
  std::vector<double> values;
  QString quantity;
  std::string unit;
  QString title;
  Index first_channel = 0;
  std::vector<Point> points =
      {};  ///< Along a line, evenly spaced. Empty for a value in each channel.
};

class CurvePlot : public Plot {
 public:
  CurvePlot(Session& session, const QString& name, const QString& placeholder);

  void set_curve(std::optional<Curve> curve);
  [[nodiscard]] const Curve& curve() const { return curve_; }

 private:
  void refresh();
  [[nodiscard]] double first() const {
    return curve_.points.empty() ? static_cast<double>(curve_.first_channel) : 0;
  }
  [[nodiscard]] double step() const;
  [[nodiscard]] Index index_at(double place) const;
  [[nodiscard]] Voxel voxel_of(const View& view, Index index) const;
  void paint_content(QPainter& painter, const PlotMap& map) const;
  void hover(QPointF place);
  void drag(QPointF place);

  Session& session_;
  Curve curve_;
};

}  // namespace teravox::gui
