#include "viewer/figures/plot_scene.hpp"

#include <QPaintEngine>
#include <QPainter>
#include <QPainterPath>
#include <algorithm>
#include <cmath>

#include "viewer/figures/plot_frame.hpp"

namespace teravox::figures {
namespace {

constexpr double title_gap = 5;
constexpr double bar_gap = 8;
constexpr double shortest_bar = 70;

QStringList title_lines(const QString& title, const QFont& font, double width, const Theme& theme) {
  if (title.isEmpty()) return {};
  if (theme.is_paper) return wrapped_lines(title, font, width);
  return {QFontMetricsF(font).elidedText(title, Qt::ElideRight, width)};
}

/// Qt's SVG writer ignores clipping, so whatever has spilled out of the area is painted over.
void cover_outside(QPainter& painter, const QRectF& bounds, const PlotMap& map) {
  QPainterPath outside;
  outside.addRect(bounds.adjusted(-10, -10, 10, 10));
  outside.addRect(map.area);
  painter.fillPath(outside, map.theme.background);
}

}  // namespace

double title_height(const QString& title, const QFont& font, double width, const Theme& theme) {
  const double line = QFontMetricsF(font).height();
  const auto lines = static_cast<double>(title_lines(title, font, width, theme).size());
  return lines == 0 ? line / 2 : lines * line + title_gap + 1;
}

void paint_title(QPainter& painter, const QString& title, const QRectF& bounds, QPointF above,
                 const Theme& theme) {
  const QFontMetricsF metrics(painter.font());
  const QStringList lines = title_lines(title, painter.font(), bounds.width(), theme);
  double widest = 0;
  for (const QString& line : lines) widest = std::max(widest, metrics.horizontalAdvance(line));
  QPointF start(std::min(above.x(), bounds.right() - widest),
                above.y() - title_gap - metrics.descent() -
                    static_cast<double>(lines.size() - 1) * metrics.height());
  for (const QString& line : lines) {
    painter.drawText(start, line);
    start.ry() += metrics.height();
  }
}

PlotMap lay_out(const PlotScene& scene, const QRectF& bounds, const QFont& font, Interval x,
                Interval y, const Theme& theme) {
  const QFont labels = label_font(font);
  const QFontMetricsF metrics(labels);
  const QRectF room =
      bounds.adjusted(0, title_height(scene.title, labels, bounds.width(), theme),
                      scene.colour_bar ? -scene.colour_bar->width(metrics) - bar_gap - 1 : -10,
                      -PlotFrame::bottom_margin(metrics));
  const auto with_margin = [&](double left) {
    QRectF area = room.adjusted(left, 0, 0, 0);
    area.setSize(area.size().expandedTo({8, 8}));
    if (scene.has_square_pixels) {
      const QSizeF size = QSizeF(x.length(), y.length())
                              .scaled(area.size(), Qt::KeepAspectRatio)
                              .expandedTo({8, 8});
      area = {area.center() - QPointF(size.width(), size.height()) / 2, size};
    }
    return PlotMap{theme.is_paper ? area : QRectF(area.toRect()), x, y, theme};
  };
  // The labels depend on the area, which depends on them, so the margin grows until they fit.
  // Whole steps keep the area from shaking while a live plot's labels change.
  const double step = theme.is_paper ? 2 : 14;
  double margin = 2 * metrics.height();
  for (int attempt = 0; attempt < 3; ++attempt) {
    const double needed = PlotFrame(scene, with_margin(margin), metrics).left_margin();
    if (needed <= margin) break;
    margin += step * std::ceil((needed - margin) / step);
  }
  return with_margin(margin);
}

void paint_inside(QPainter& painter, const PlotScene& scene, const PlotMap& map) {
  painter.save();
  painter.setPen(map.theme.text);
  painter.setClipRect(map.area, Qt::IntersectClip);
  scene.paint(painter, map);
  paint_layers(painter, map, scene.layers);
  painter.restore();
}

void paint_plot(QPainter& painter, const QRectF& bounds, const PlotScene& scene,
                const PlotMap& map) {
  painter.setFont(label_font(painter.font()));
  painter.setPen(map.theme.text);
  paint_inside(painter, scene, map);
  if (painter.paintEngine()->type() == QPaintEngine::SVG) cover_outside(painter, bounds, map);
  QRectF label_bounds = bounds;
  if (scene.colour_bar) {
    // The bar of a flat map reaches down beside the labels.
    const double height = std::max(
        map.area.height(), std::min(shortest_bar, bounds.bottom() - map.area.top() - bar_gap));
    scene.colour_bar->paint(painter, map.area.topRight() + QPointF(bar_gap, 0), height, bounds);
    if (height > map.area.height()) label_bounds.setRight(map.area.right() + bar_gap - 4);
  }
  const PlotFrame frame(scene, map, QFontMetricsF(painter.font()));
  frame.paint_ticks(painter);
  frame.paint_labels(painter, label_bounds);
  paint_title(painter, scene.title, bounds, map.area.topLeft(), map.theme);
}

}  // namespace teravox::figures
