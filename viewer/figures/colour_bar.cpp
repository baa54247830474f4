#include "viewer/figures/colour_bar.hpp"

#include <QPainter>
#include <algorithm>
#include <cmath>

namespace teravox::figures {
namespace {

constexpr double bar_width = 10;
constexpr double label_start = bar_width + 6;

std::vector<Tick> ticks_of(const Scale& scale) {
  const Axis axis{"",
                  {},
                  [scale](double brightness) {
                    return std::lerp(scale.low, scale.high, unstretched(scale.stretch, brightness));
                  },
                  scale.stretch == Stretch::linear ? TickStyle::decimal : TickStyle::uneven};
  return axis.ticks({}, 6);
}

}  // namespace

QColor to_colour(const std::array<double, 3>& rgb) {
  return QColor::fromRgbF(static_cast<float>(rgb[0]), static_cast<float>(rgb[1]),
                          static_cast<float>(rgb[2]));
}

ColourBar ColourBar::of_map(const std::string& colour_map, const Scale& scale,
                            const QString& unit) {
  return {scale, unit_label(unit), [map = ColourMap(colour_map)](double brightness) {
            return to_colour(map.at(brightness));
          }};
}

ColourBar ColourBar::of_function(const TransferFunction& function, const Scale& scale,
                                 const QString& unit) {
  return {scale, unit_label(unit), [=](double brightness) {
            return to_colour(point_at(function, std::lerp(scale.low, scale.high,
                                                          unstretched(scale.stretch, brightness)))
                                 .colour);
          }};
}

double ColourBar::width(const QFontMetricsF& metrics) const {
  return label_start + widest_label(ticks_of(scale), metrics) +
         (unit.isEmpty() ? 0 : 2 + metrics.height());
}

void ColourBar::paint(QPainter& painter, QPointF top_left, double height,
                      const QRectF& bounds) const {
  const QRectF bar(top_left, QSizeF(bar_width, height));
  QImage shades(16, 256, QImage::Format_RGB32);
  for (int level = 0; level < 256; ++level)
    std::fill_n(reinterpret_cast<QRgb*>(shades.scanLine(255 - level)), shades.width(),
                colour(level / 255.0).rgb());
  painter.drawImage(bar, shades);
  painter.drawRect(bar);
  const QFontMetricsF metrics(painter.font());
  double free_below = HUGE_VAL;
  for (const Tick& tick : ticks_of(scale)) {
    const double y = bar.bottom() - tick.place * height;
    if (y > free_below) continue;
    painter.drawLine(QLineF(bar.right(), y, bar.right() + 3, y));
    painter.drawText(QPointF(bar.left() + label_start, y + metrics.capHeight() / 2), tick.label);
    free_below = y - metrics.height();
  }
  paint_upright_title(painter, unit,
                      {bar.left() + width(metrics) - metrics.height() / 2, bar.center().y()},
                      bounds);
}

}  // namespace teravox::figures
