#include "viewer/gui/panels/map_overlays.hpp"

#include "viewer/figures/mark_painter.hpp"
#include "viewer/figures/plot_content.hpp"

namespace teravox::gui {
namespace {

void paint_pv_line(QPainter& painter, const PlotMap& map, const Segment& path, double width) {
  const QLineF line(map.to_screen(on_sky(path.start)), map.to_screen(on_sky(path.end)));
  QColor band = ink::path;
  band.setAlpha(60);
  painter.setPen(QPen(band, width * map.area.width() / map.x.length(), Qt::SolidLine, Qt::FlatCap));
  painter.drawLine(line);
  painter.setPen(QPen(ink::path, 1.5));
  painter.drawLine(line);
  painter.drawEllipse(line.p1(), 6, 6);
}

void paint_sky_marks(QPainter& painter, const PlotMap& map, const Marks& marks, Range channels) {
  LabelRoom room(map.area);
  paint_mark_sets(painter, map.area, marks, room, [&](const Mark& mark) -> std::optional<QRectF> {
    if (mark.extent.empty()) return QRectF(map.to_screen(on_sky(mark.place)), QSizeF(0, 0));
    if (overlap(mark.extent.along(z_axis), channels).size() <= 0) return std::nullopt;
    const Interval x = faces_of(mark.extent.along(x_axis));
    const Interval y = faces_of(mark.extent.along(y_axis));
    return QRectF(map.to_screen({x.from, y.from}), map.to_screen({x.to, y.to})).normalized();
  });
}

}  // namespace

void add_overlays(PlotScene& scene, const Workspace& workspace, Range channels) {
  const std::optional<View> view = workspace.session.view();
  if (!view) return;
  const ViewState& state = view->state;
  scene.layers.outlines = workspace.outlines.now();
  if (state.ruler)
    scene.layers.ruler = QLineF(on_sky(state.ruler->start), on_sky(state.ruler->end));
  scene.overlay([marks = workspace.sources.marks(), channels,
                 spot = on_sky(to_point(view->crosshair)),
                 radius = state.chosen_region ? 0 : state.aperture_radius, path = state.pv_path,
                 width = state.pv_width](QPainter& painter, const PlotMap& map) {
    if (marks) paint_sky_marks(painter, map, *marks, channels);
    paint_crosshair(painter, map, spot);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(ink::crosshair, 1.5));
    if (radius > 0)
      painter.drawEllipse(QRectF(map.to_screen(spot - QPointF(radius, radius)),
                                 map.to_screen(spot + QPointF(radius, radius))));
    if (path) paint_pv_line(painter, map, *path, width);
  });
}

}  // namespace teravox::gui
