#include "viewer/gui/panels/curve_plot.hpp"

#include <QPainter>
#include <cmath>

#include "viewer/figures/plot_content.hpp"

namespace teravox::gui {

CurvePlot::CurvePlot(Session& session, const QString& name, const QString& placeholder)
    : Plot(name, placeholder), session_(session) {
  connect(&session, &Session::changed, this, &CurvePlot::refresh);
  connect(this, &Plot::view_changed, this, &CurvePlot::refresh);
  connect(this, &Plot::hovered, this, &CurvePlot::hover);
  connect(this, &Plot::left, this, [this] { Q_EMIT session_.read_out(""); });
  connect(this, &Plot::pressed, this, &CurvePlot::drag);
  connect(this, &Plot::dragged, this, &CurvePlot::drag);
}

void CurvePlot::set_curve(std::optional<Curve> curve) {
  curve_ = std::move(curve).value_or(Curve{});
  refresh();
}

double CurvePlot::step() const {
  if (curve_.points.size() < 2 || curve_.points[0] == curve_.points[1]) return 1;
  return std::sqrt(dot(curve_.points[1] - curve_.points[0], curve_.points[1] - curve_.points[0]));
}

Index CurvePlot::index_at(double place) const {
  return clamped<Index>(std::llround((place - first()) / step()), 0, std::ssize(curve_.values) - 1);
}

Voxel CurvePlot::voxel_of(const View& view, Index index) const {
  return curve_.points.empty()
             ? Voxel{view.crosshair.x, view.crosshair.y, curve_.first_channel + index}
             : view.nearest(curve_.points[index]);
}

void CurvePlot::refresh() {
  const std::optional<View> view = session_.view();
  if (!view || curve_.values.empty()) return set_scene(std::nullopt);
  const Index count = std::ssize(curve_.values);
  const Axis x =
      curve_.points.empty()
          ? view->facts.rising_z_axis({curve_.first_channel, curve_.first_channel + count},
                                      view->spectral_type)
          : Axis{"Depth along the line of sight (voxels)",
                 {-0.5 * step(), (static_cast<double>(count) - 0.5) * step()}};
  const Interval visible = scene() && scene()->x.range == x.range ? map().x : x.range;
  PlotScene made{x,
                 {curve_.quantity + (curve_.unit.empty() ? "" : " (" + shown(curve_.unit) + ')'),
                  range_to_show(curve_.values, first(), visible, step())},
                 [this](QPainter& painter, const PlotMap& map) { paint_content(painter, map); },
                 curve_.title};
  made.zooms_y = false;
  made.keeps_alive = session_.facts();
  set_scene(std::move(made));
}

void CurvePlot::paint_content(QPainter& painter, const PlotMap& map) const {
  QColor faint = painter.pen().color();
  faint.setAlpha(70);
  painter.setPen(faint);
  painter.drawLine(map.to_screen({map.x.from, 0}), map.to_screen({map.x.to, 0}));
  if (const std::optional<View> view = session_.view()) {
    auto place = static_cast<double>(view->crosshair.z);
    if (curve_.points.size() > 1)
      place =
          dot(to_point(view->crosshair) - curve_.points[0], curve_.points[1] - curve_.points[0]) /
          step();
    paint_upright_line(painter, map, place, QPen(ink::crosshair));
  }
  painter.setPen(QPen(ink::curve, 1));
  paint_steps(painter, map, curve_.values, first(), step());
}

void CurvePlot::hover(QPointF place) {
  const std::optional<View> view = session_.view();
  if (!view || curve_.values.empty()) return;
  const Index index = index_at(place.x());
  const Voxel voxel = voxel_of(*view, index);
  const QString where =
      curve_.points.empty()
          ? QString("channel %1   %2")
                .arg(voxel.z)
                .arg(view->facts.spectral_text(static_cast<double>(voxel.z), view->spectral_type))
          : view->facts.place_text(voxel, view->spectral_type);
  Q_EMIT session_.read_out(where + "   " + value_text(curve_.values[index], curve_.unit));
}

void CurvePlot::drag(QPointF place) {
  const std::optional<View> view = session_.view();
  if (view && !curve_.values.empty())
    session_.edit([&](ViewState& state) { state.crosshair = voxel_of(*view, index_at(place.x())); },
                  Pace::live);
}

}  // namespace teravox::gui
