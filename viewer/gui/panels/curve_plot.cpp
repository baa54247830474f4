#include "viewer/gui/panels/curve_plot.hpp"

#include <QPainter>
#include <cmath>

#include "viewer/figures/plot_content.hpp"
#include "viewer/gui/panels/plot.hpp"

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

Index CurvePlot::index_at(double place) const {
  return clamped<Index>(std::llround((place - curve_.first()) / curve_.step()), 0,
                        std::ssize(curve_.values) - 1);
}

Voxel CurvePlot::voxel_of(const View& view, Index index) const {
  return curve_.points.empty()
             ? Voxel{view.crosshair.x, view.crosshair.y, curve_.first_channel + index}
             : view.nearest(curve_.points[index]);
}

void CurvePlot::refresh() {
  const std::optional<View> view = session_.view();
  if (!view || curve_.values.empty()) return set_scene(std::nullopt);
  PlotScene made = curve_scene(curve_, session_.facts(), view->spectral_type);
  if (scene() && scene()->x.range == made.x.range)
    made.y.range = range_to_show(curve_.values, curve_.first(), map().x, curve_.step());
  made.overlay(
      [this](QPainter& painter, const PlotMap& map) { paint_crosshair_line(painter, map); });
  set_scene(std::move(made));
}

void CurvePlot::paint_crosshair_line(QPainter& painter, const PlotMap& map) const {
  const std::optional<View> view = session_.view();
  if (!view || map.theme.is_paper) return;
  auto place = static_cast<double>(view->crosshair.z);
  if (const auto& points = curve_.points; points.size() > 1)
    place = dot(to_point(view->crosshair) - points[0], points[1] - points[0]) / curve_.step();
  paint_upright_line(painter, map, place, QPen(ink::crosshair));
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
