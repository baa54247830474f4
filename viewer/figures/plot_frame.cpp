#include "viewer/figures/plot_frame.hpp"

#include <QPainter>
#include <algorithm>
#include <cmath>

#include "viewer/figures/cube_facts.hpp"
#include "viewer/figures/sky_labels.hpp"

namespace teravox::figures {

PlotFrame::PlotFrame(const PlotScene& scene, const PlotMap& map, const QFontMetricsF& metrics)
    : map_(map), metrics_(metrics), x_title_(scene.x.title), y_title_(scene.y.title) {
  scene.layers.sky ? add_sky_ticks(scene.layers) : add_plain_ticks(scene);
}

void PlotFrame::add_plain_ticks(const PlotScene& scene) {
  const QRectF& area = map_.area;
  const double widest = widest_label(scene.x.ticks(map_.x, 6), metrics_);
  std::vector<Tick> across =
      scene.x.ticks(map_.x, std::clamp(static_cast<int>(area.width() / (widest + 12)), 2,
                                       static_cast<int>(2 + area.width() / 55)));
  if (map_.x.to < map_.x.from) std::ranges::reverse(across);
  for (const Tick& tick : across)
    ticks_.push_back({Side::bottom,
                      {map_.to_screen({tick.place, 0}).x(), area.bottom()},
                      outward_of(Side::bottom),
                      {tick.label}});
  const int most = std::clamp(static_cast<int>(area.height() / (1.4 * metrics_.height())), 3,
                              static_cast<int>(5 + area.height() / 120));
  for (const Tick& tick : scene.y.ticks(map_.y, most))
    ticks_.push_back({Side::left,
                      {area.left(), map_.to_screen({0, tick.place}).y()},
                      outward_of(Side::left),
                      {tick.label}});
}

void PlotFrame::add_sky_ticks(const MapLayers& layers) {
  const Graticule grid(*layers.sky, map_, metrics_.height());
  x_title_ = sky_title(*layers.sky, grid.along(Side::bottom) == Graticule::longitude);
  y_title_ = sky_title(*layers.sky, grid.along(Side::left) == Graticule::longitude);
  for (const Side side : all_sides) {
    for (const auto coordinate : {Graticule::longitude, Graticule::latitude}) {
      // Without its line, a tick of the other coordinate would pass for one of this side's.
      const bool is_own = grid.along(side) == coordinate;
      if (!is_own && !layers.has_grid) continue;
      const bool is_labelled = is_own && (side == Side::bottom || side == Side::left);
      for (const Graticule::Crossing& crossing : grid.crossings(coordinate, side))
        ticks_.push_back(
            {side, crossing.place, crossing.outward,
             is_labelled ? grid.label(coordinate, crossing.value_deg) : QStringList()});
    }
  }
}

double PlotFrame::left_margin() const {
  double widest = 0;
  for (const FrameTick& tick : ticks_) {
    if (tick.side == Side::left)
      widest = std::max(widest, metrics_.horizontalAdvance(tick.fields.join("")));
  }
  return metrics_.height() + tick_length + 3 * gap + widest;
}

double PlotFrame::bottom_margin(const QFontMetricsF& metrics) {
  return tick_length + 2 * metrics.height() + gap;
}

void PlotFrame::paint_ticks(QPainter& painter) const {
  painter.save();
  painter.setPen(QPen(map_.theme.text, 1, Qt::SolidLine, Qt::FlatCap, Qt::MiterJoin));
  painter.drawRect(map_.area);
  for (const FrameTick& tick : ticks_) {
    const bool is_opposite = tick.side == Side::top || tick.side == Side::right;
    painter.drawLine(tick.place, tick.place + (is_opposite ? 2.5 : tick_length) * tick.outward);
  }
  painter.restore();
}

void PlotFrame::paint_labels(QPainter& painter, const QRectF& bounds) const {
  const QRectF& area = map_.area;
  LabelRoom room(bounds.adjusted(-3, -3, 3, 3));
  std::array<QStringList, 2> before;
  for (const FrameTick& tick : ticks_) {
    if (tick.fields.empty()) continue;
    const bool is_below = tick.side == Side::bottom;
    const QString text = abbreviated(tick.fields, before.at(is_below ? 0 : 1));
    const double width = metrics_.horizontalAdvance(text);
    const QPointF end = tick.place + tick_length * tick.outward;
    const QPointF middle = is_below
                               ? QPointF(end.x(), area.bottom() + tick_length + metrics_.ascent() -
                                                      metrics_.capHeight() / 2)
                               : QPointF(area.left() - tick_length - gap - width / 2, end.y());
    QRectF box(0, 0, width + 6, metrics_.capHeight() + (is_below ? 1 : 3));
    box.moveCenter(middle);
    if (!room.claim(box)) continue;
    paint_centred(painter, text, middle);
    before.at(is_below ? 0 : 1) = tick.fields;
  }
  const QString title = metrics_.elidedText(x_title_, Qt::ElideRight, bounds.width());
  const double width = metrics_.horizontalAdvance(title);
  painter.drawText(QPointF(std::max(bounds.left(), std::min(area.center().x() - width / 2,
                                                            bounds.right() - width)),
                           area.bottom() + tick_length + metrics_.height() + metrics_.ascent() + 1),
                   title);
  const double left = std::max(bounds.left(), area.left() - left_margin() + gap);
  paint_upright_title(painter, y_title_, {left + metrics_.height() / 2, area.center().y()},
                      bounds.adjusted(0, gap, 0, -gap));
}

}  // namespace teravox::figures
