#include "viewer/figures/plot_scene.hpp"

#include <QPainter>
#include <algorithm>
#include <cmath>

namespace teravox::figures {

namespace {

constexpr double tick_length = 4;
constexpr double gap = 3;

std::vector<Tick> y_ticks(const Axis& axis, Interval visible, double height,
                          const QFontMetricsF& metrics) {
  return axis.ticks(visible, std::clamp(static_cast<int>(height / (1.4 * metrics.height())), 3,
                                        static_cast<int>(5 + height / 120)));
}

void paint_x_axis(QPainter& painter, const Axis& axis, const PlotMap& map, const QRectF& bounds) {
  const QFontMetricsF metrics(painter.font());
  const double widest = widest_label(axis.ticks(map.x, 6), metrics);
  double free_from = bounds.left();
  std::vector<Tick> ticks =
      axis.ticks(map.x, std::clamp(static_cast<int>(map.area.width() / (widest + 12)), 2,
                                   static_cast<int>(2 + map.area.width() / 55)));
  if (map.x.to < map.x.from) std::ranges::reverse(ticks);
  for (const Tick& tick : ticks) {
    const double x = map.to_screen({tick.place, 0}).x();
    painter.drawLine(QLineF(x, map.area.bottom(), x, map.area.bottom() + tick_length));
    const double half = metrics.horizontalAdvance(tick.label) / 2;
    if (x - half < free_from || x + half > bounds.right()) continue;
    painter.drawText(QPointF(x - half, map.area.bottom() + tick_length + metrics.ascent()),
                     tick.label);
    free_from = x + half + 6;
  }
  const QString title = metrics.elidedText(axis.title, Qt::ElideRight, bounds.width());
  const double width = metrics.horizontalAdvance(title);
  painter.drawText(QPointF(std::min(map.area.center().x() - width / 2, bounds.right() - width),
                           map.area.bottom() + tick_length + metrics.height() + metrics.ascent()),
                   title);
}

void paint_y_axis(QPainter& painter, const Axis& axis, const PlotMap& map, const QRectF& bounds) {
  const QFontMetricsF metrics(painter.font());
  const std::vector<Tick> ticks = y_ticks(axis, map.y, map.area.height(), metrics);
  for (const Tick& tick : ticks) {
    const double y = map.to_screen({0, tick.place}).y();
    painter.drawLine(QLineF(map.area.left() - tick_length, y, map.area.left(), y));
    painter.drawText(
        QPointF(map.area.left() - tick_length - gap - metrics.horizontalAdvance(tick.label),
                y + metrics.capHeight() / 2),
        tick.label);
  }
  const double x = std::max(bounds.left() + metrics.height() / 2,
                            map.area.left() - tick_length - 2 * gap - widest_label(ticks, metrics) -
                                metrics.height() / 2);
  paint_upright_title(painter, axis.title, {x, map.area.center().y()},
                      bounds.adjusted(0, gap, 0, -gap));
}

}  // namespace

PlotMap lay_out(const PlotScene& scene, const QRectF& bounds, const QFont& font, Interval x,
                Interval y) {
  const QFontMetricsF metrics(label_font(font));
  const double top = scene.title.isEmpty() ? metrics.height() / 2 : metrics.height() + 2 * gap;
  QRectF area = bounds.adjusted(0, top, 0, -tick_length - 2 * metrics.height() - gap);
  // Whole steps of margin keep the area from shaking while a live plot's labels change.
  const double labels = widest_label(y_ticks(scene.y, y, area.height(), metrics), metrics);
  area.setLeft(bounds.left() + metrics.height() + tick_length + 3 * gap +
               14 * std::ceil(labels / 14));
  area.setRight(bounds.right() -
                (scene.colour_bar ? scene.colour_bar->width(metrics) + 3 * gap : 10));
  area.setSize(area.size().expandedTo({8, 8}));
  if (scene.has_square_pixels) {
    const QSizeF size =
        QSizeF(x.length(), y.length()).scaled(area.size(), Qt::KeepAspectRatio).expandedTo({8, 8});
    area = {area.center() - QPointF(size.width(), size.height()) / 2, size};
  }
  return {QRectF(area.toRect()), x, y};
}

void paint_plot(QPainter& painter, const QRectF& bounds, const PlotScene& scene,
                const PlotMap& map) {
  painter.setFont(label_font(painter.font()));
  painter.save();
  painter.setClipRect(map.area);
  scene.paint(painter, map);
  painter.restore();
  painter.drawRect(map.area);
  paint_x_axis(painter, scene.x, map, bounds);
  paint_y_axis(painter, scene.y, map, bounds);
  const QFontMetricsF metrics(painter.font());
  const QString title = metrics.elidedText(scene.title, Qt::ElideRight, bounds.width() - 2 * gap);
  painter.drawText(
      QPointF(std::min(map.area.left(), bounds.right() - gap - metrics.horizontalAdvance(title)),
              map.area.top() - gap - metrics.descent()),
      title);
  if (scene.colour_bar)
    scene.colour_bar->paint(painter, {map.area.right() + 2 * gap, map.area.top()},
                            map.area.height(), bounds);
}

}  // namespace teravox::figures
