#include "viewer/figures/plot_content.hpp"

#include <QPainter>
#include <algorithm>
#include <cmath>

namespace teravox::figures {
namespace {

Range indexes_within(Interval visible, double first, double step, Index count) {
  return overlap(Range{std::llround((visible.low() - first) / step),
                       std::llround((visible.high() - first) / step) + 1},
                 {0, count});
}

}  // namespace

std::optional<float> Raster::at(QPointF place) const {
  const double across = x.fraction_at(place.x());
  const double up = y.fraction_at(place.y());
  if (across < 0 || across >= 1 || up < 0 || up >= 1) return std::nullopt;
  return values[static_cast<Index>(up * static_cast<double>(height)) * width +
                static_cast<Index>(across * static_cast<double>(width))];
}

QImage Raster::coloured(const Palette& palette) const {
  QImage image(static_cast<int>(width), static_cast<int>(height),
               QImage::Format_ARGB32_Premultiplied);
  std::vector<std::uint8_t> rgb(static_cast<std::size_t>(3 * width));
  for (int row = 0; row < image.height(); ++row) {
    const auto line = std::span(values).subspan(row * width, width);
    palette.paint(line, rgb.data());
    auto* const pixels = reinterpret_cast<QRgb*>(image.scanLine(row));
    for (Index column = 0; column < width; ++column)
      pixels[column] = is_blank(line[column])
                           ? 0
                           : qRgb(rgb[3 * column], rgb[3 * column + 1], rgb[3 * column + 2]);
  }
  return image;
}

Scale Raster::span(double left_out) const {
  std::vector<float> sorted;
  for (std::size_t index = 0; index < values.size(); index += 1 + values.size() / 300'000) {
    if (!is_blank(values[index])) sorted.push_back(values[index]);
  }
  if (sorted.empty()) return {};
  std::ranges::sort(sorted);
  const auto skipped = static_cast<std::size_t>(left_out * static_cast<double>(sorted.size()));
  const double low = sorted[skipped];
  const double high = sorted[sorted.size() - 1 - skipped];
  return {low, high > low ? high : low + std::max(1.0, 1e-3 * std::abs(low))};
}

void paint_raster(QPainter& painter, const PlotMap& map, const Raster& raster,
                  const QImage& image) {
  const QPointF first = map.to_screen({raster.x.from, raster.y.from});
  const QPointF size = map.to_screen({raster.x.to, raster.y.to}) - first;
  const QTransform to_screen(size.x() / image.width(), 0, 0, size.y() / image.height(), first.x(),
                             first.y());
  const QRect visible = to_screen.inverted().mapRect(map.area).toAlignedRect() & image.rect();
  painter.save();
  painter.setTransform(to_screen, true);
  painter.setRenderHint(QPainter::SmoothPixmapTransform, std::abs(size.x()) < image.width());
  painter.drawImage(visible, image, visible);
  painter.restore();
}

void paint_steps(QPainter& painter, const PlotMap& map, std::span<const double> values,
                 double first, double step) {
  const Range shown = indexes_within(map.x, first, step, std::ssize(values));
  // Where many values share a column of pixels, their extremes stand for them.
  const Index together =
      1 + static_cast<Index>(static_cast<double>(shown.size()) / (4 * map.area.width()));
  QPolygonF line;
  for (Index index = shown.begin; index < shown.end; index += together) {
    const Index end = lesser(index + together, shown.end);
    Interval extremes{HUGE_VAL, -HUGE_VAL};
    for (Index one = index; one < end; ++one)
      extremes = {lesser(extremes.from, values[one]), greater(extremes.to, values[one])};
    if (extremes.from > extremes.to) {
      painter.drawPolyline(std::exchange(line, {}));
      continue;
    }
    line << map.to_screen({first + (static_cast<double>(index) - 0.5) * step, extremes.from})
         << map.to_screen({first + (static_cast<double>(end) - 0.5) * step, extremes.to});
  }
  painter.drawPolyline(line);
}

Interval range_to_show(std::span<const double> values, double first, Interval visible,
                       double step) {
  const Range shown = indexes_within(visible, first, step, std::ssize(values));
  Interval range{0, 0};
  for (Index index = shown.begin; index < shown.end; ++index)
    range = {lesser(range.from, values[index]), greater(range.to, values[index])};
  const double margin = range.length() > 0 ? 0.06 * range.length() : 1;
  return {range.from - margin, range.to + margin};
}

void paint_crosshair(QPainter& painter, const PlotMap& map, QPointF place) {
  const QPointF at = map.to_screen(place);
  const QRectF& area = map.area;
  constexpr double opening = 5;
  painter.save();
  painter.setPen(ink::crosshair);
  painter.setOpacity(0.75);
  painter.drawLines(
      QList<QLineF>{{std::min(area.left(), at.x() - opening), at.y(), at.x() - opening, at.y()},
                    {at.x() + opening, at.y(), std::max(area.right(), at.x() + opening), at.y()},
                    {at.x(), std::min(area.top(), at.y() - opening), at.x(), at.y() - opening},
                    {at.x(), at.y() + opening, at.x(), std::max(area.bottom(), at.y() + opening)}});
  painter.restore();
}

void paint_upright_line(QPainter& painter, const PlotMap& map, double x, const QPen& pen) {
  painter.setPen(pen);
  painter.drawLine(map.to_screen({x, map.y.from}), map.to_screen({x, map.y.to}));
}

void paint_beam(QPainter& painter, const PlotMap& map, const std::vector<QPointF>& outline) {
  QPolygonF beam;
  for (const QPointF point : outline) beam << map.to_screen(point);
  beam.translate(map.area.bottomLeft() + QPointF(6, -6) - beam.boundingRect().bottomLeft());
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::black);
  painter.setBrush(Qt::white);
  painter.drawPolygon(beam);
  painter.restore();
}

}  // namespace teravox::figures
