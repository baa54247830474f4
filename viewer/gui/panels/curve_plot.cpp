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
  connect(this, &Plot::pressed, this, &CurvePlot::press);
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
  // Labels of lines need room above the curve.
  if (view->state.shows_lines && over_) made.y.range.to = made.y.range.at(1.25);
  made.overlay([this](QPainter& painter, const PlotMap& map) {
    paint_line_channels(painter, map);
    if (over_) over_(painter, map);
    paint_crosshair_line(painter, map);
  });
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

void CurvePlot::paint_line_channels(QPainter& painter, const PlotMap& map) const {
  const std::optional<View> view = session_.view();
  if (!view || !curve_.points.empty() || view->line_channels == view->box.along(z_axis)) return;
  const Interval ends = faces_of(view->line_channels);
  QColor shade = ink::path;
  shade.setAlpha(40);
  painter.fillRect(
      QRectF(map.to_screen({ends.from, map.y.from}), map.to_screen({ends.to, map.y.to})), shade);
  for (const double end : {ends.from, ends.to})
    paint_upright_line(painter, map, end, QPen(ink::path));
}

void CurvePlot::press(QPointF place, Qt::KeyboardModifiers keys) {
  constexpr double grip = 5;
  anchor_.reset();
  const std::optional<View> view = session_.view();
  if (!view || curve_.values.empty() || !curve_.points.empty()) return drag(place);
  if (chooses_channels_ || keys.testFlag(Qt::ShiftModifier)) {
    anchor_ = curve_.first_channel + index_at(place.x());
    // A click without a drag leaves it so.
    return session_.edit(
        [](ViewState& state) {
          state.line_channels.reset();
          state.moment_box.reset();
        },
        Pace::live);
  }
  const Range line = view->line_channels;
  const auto is_at = [now = map(), place](double end) {
    return std::abs(now.to_screen({end, 0}).x() - now.to_screen(place).x()) <= grip;
  };
  if (view->state.line_channels && is_at(faces_of(line).from)) anchor_ = line.end - 1;
  if (view->state.line_channels && is_at(faces_of(line).to)) anchor_ = line.begin;
  if (!anchor_) drag(place);
}

void CurvePlot::drag(QPointF place) {
  const std::optional<View> view = session_.view();
  if (!view || curve_.values.empty()) return;
  const Voxel voxel = voxel_of(*view, index_at(place.x()));
  session_.edit(
      [&](ViewState& state) {
        if (!anchor_) {
          state.crosshair = voxel;
          return;
        }
        state.line_channels = Range{lesser(*anchor_, voxel.z), greater(*anchor_, voxel.z) + 1};
        state.moment = state.moment.value_or(0);
        state.moment_box.reset();
      },
      Pace::live);
}

}  // namespace teravox::gui
