#include "viewer/figures/plot_content.hpp"

#include <QPaintEngine>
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

/// Returns a line of steps for each run of values between blanks, on the screen.
std::vector<QPolygonF> step_lines(const PlotMap& map, std::span<const double> values, double first,
                                  double step) {
  const Range shown = indexes_within(map.x, first, step, std::ssize(values));
  // Where many values share a column of pixels, their extremes stand for them.
  const Index together =
      1 + static_cast<Index>(static_cast<double>(shown.size()) / (4 * map.area.width()));
  std::vector<QPolygonF> lines(1);
  for (Index index = shown.begin; index < shown.end; index += together) {
    const Index end = lesser(index + together, shown.end);
    Interval extremes{HUGE_VAL, -HUGE_VAL};
    for (Index one = index; one < end; ++one)
      extremes = {lesser(extremes.from, values[one]), greater(extremes.to, values[one])};
    if (extremes.from > extremes.to) {
      if (!lines.back().empty()) lines.emplace_back();
      continue;
    }
    lines.back() << map.to_screen(
                        {first + (static_cast<double>(index) - 0.5) * step, extremes.from})
                 << map.to_screen({first + (static_cast<double>(end) - 0.5) * step, extremes.to});
  }
  return lines;
}

/// Readers of PDF and SVG blur an image as they enlarge it, and Qt does not clip one in an SVG. So
/// the image that they get fills the area exactly, and has many pixels for each of the raster's.
void paint_raster_for_print(QPainter& painter, const PlotMap& map, const Raster& raster,
                            const QImage& image) {
  const auto side = [&](Interval visible, Interval whole, int pixels, double length) {
    const double shown = pixels * visible.length() / whole.length();
    return static_cast<int>(std::lround(shown * std::ceil(4 * length / shown)));
  };
  QImage enlarged(side(map.x, raster.x, image.width(), map.area.width()),
                  side(map.y, raster.y, image.height(), map.area.height()), QImage::Format_RGB32);
  enlarged.fill(map.theme.background);
  {
    QPainter inner(&enlarged);
    paint_raster(inner, {enlarged.rect(), map.x, map.y}, raster, image);
  }
  painter.drawImage(map.area, enlarged);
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
  const auto valued = values.size() - std::ranges::count_if(values, is_blank);
  const std::size_t stride = 1 + valued / 300'000;
  for (std::size_t seen = 0; const float value : values) {
    if (!is_blank(value) && seen++ % stride == 0) sorted.push_back(value);
  }
  if (sorted.empty()) return {};
  std::ranges::sort(sorted);
  const auto skipped = static_cast<std::size_t>(left_out * static_cast<double>(sorted.size()));
  double low = sorted[skipped];
  double high = sorted[sorted.size() - 1 - skipped];
  // A few pixels on a flat background are all that there is to see.
  if (low == high) {
    for (const float value : values) {
      if (is_blank(value)) continue;
      low = std::min<double>(low, value);
      high = std::max<double>(high, value);
    }
  }
  return {low, high > low ? high : low + std::max(1.0, 1e-3 * std::abs(low))};
}

QColor colour_under(const Raster& raster, const QImage& image, QPointF place) {
  const double across = raster.x.fraction_at(place.x());
  const double up = raster.y.fraction_at(place.y());
  if (image.isNull() || !(across >= 0 && across < 1 && up >= 0 && up < 1)) return {};
  return QColor::fromRgba(
      image.pixel(static_cast<int>(across * image.width()), static_cast<int>(up * image.height())));
}

void paint_raster(QPainter& painter, const PlotMap& map, const Raster& raster,
                  const QImage& image) {
  if (painter.paintEngine()->type() != QPaintEngine::Raster && map.theme.is_paper)
    return paint_raster_for_print(painter, map, raster, image);
  const QPointF first = map.to_screen({raster.x.from, raster.y.from});
  const QPointF size = map.to_screen({raster.x.to, raster.y.to}) - first;
  const QTransform to_screen(size.x() / image.width(), 0, 0, size.y() / image.height(), first.x(),
                             first.y());
  const QRect visible = to_screen.inverted().mapRect(map.area).toAlignedRect() & image.rect();
  painter.save();
  painter.setTransform(to_screen, true);
  painter.setRenderHint(QPainter::Antialiasing, false);
  painter.setRenderHint(QPainter::SmoothPixmapTransform,
                        std::abs(painter.transform().m11()) < 0.999);
  painter.drawImage(visible, image, visible);
  painter.restore();
}

void paint_steps(QPainter& painter, const PlotMap& map, std::span<const double> values,
                 double first, double step) {
  for (const QPolygonF& line : step_lines(map, values, first, step)) painter.drawPolyline(line);
}

void paint_band(QPainter& painter, const PlotMap& map, std::span<const double> lower,
                std::span<const double> upper, double first, double step, const QColor& colour) {
  std::vector<QPolygonF> below = step_lines(map, lower, first, step);
  const std::vector<QPolygonF> above = step_lines(map, upper, first, step);
  painter.save();
  painter.setPen(Qt::NoPen);
  painter.setBrush(colour);
  for (std::size_t run = 0; run < std::min(below.size(), above.size()); ++run) {
    std::ranges::reverse(below[run]);
    painter.drawPolygon(below[run] << above[run]);
  }
  painter.restore();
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
  if (map.theme.is_paper) return;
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

QPolygonF beam_on_screen(const PlotMap& map, const std::vector<QPointF>& outline) {
  QPolygonF beam;
  for (const QPointF point : outline) beam << map.to_screen(point);
  beam.translate(map.area.bottomLeft() + QPointF(6, -6) - beam.boundingRect().bottomLeft());
  return map.area.contains(beam.boundingRect()) ? beam : QPolygonF();
}

void paint_beam(QPainter& painter, const PlotMap& map, const std::vector<QPointF>& outline) {
  const QPolygonF beam = beam_on_screen(map, outline);
  if (beam.isEmpty()) return;
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(Qt::black, map.theme.is_paper ? 0.7 : 1));
  // Blanks are white on paper.
  painter.setBrush(map.theme.is_paper ? QColor(0xd8d8d8) : QColor(Qt::white));
  painter.drawPolygon(beam);
  painter.restore();
}

}  // namespace teravox::figures
