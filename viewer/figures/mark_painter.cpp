#include "viewer/figures/mark_painter.hpp"

#include "viewer/figures/plot_content.hpp"

namespace teravox::figures {

void paint_mark_sets(QPainter& painter, const QRectF& bounds, const Marks& marks,
                     const std::function<std::optional<QRectF>(const Mark&)>& place_of) {
  constexpr std::size_t most_labels = 60;
  const QFontMetricsF metrics(painter.font());
  LabelRoom room(bounds.adjusted(-1000, -100, 1000, 100));
  std::size_t labels = 0;
  const auto label = [&](const QString& text, QPointF corner) {
    if (labels == most_labels) return;
    const QRectF box(corner, QSizeF(metrics.horizontalAdvance(text), metrics.ascent()));
    if (!room.claim(box)) return;
    ++labels;
    painter.drawText(box.bottomLeft(), text);
  };

  painter.save();
  painter.setBrush(Qt::NoBrush);
  painter.setRenderHint(QPainter::Antialiasing, false);
  painter.setPen(ink::source);
  for (const Mark& mark : marks.sources) {
    const std::optional<QRectF> place = place_of(mark);
    if (!place) continue;
    const QRectF frame = place->adjusted(-2, -2, 2, 2);
    if (!frame.intersects(bounds)) continue;
    painter.drawRect(frame);
    label(mark.label, frame.topLeft() - QPointF(0, metrics.ascent() + 2));
  }
  painter.setPen(ink::catalogue);
  for (const Mark& mark : marks.catalogue) {
    const std::optional<QRectF> place = place_of(mark);
    if (!place || !bounds.contains(place->center())) continue;
    painter.drawPolygon(QPolygonF({{5, 0}, {0, 5}, {-5, 0}, {0, -5}}).translated(place->center()));
    label(mark.label, place->center() + QPointF(6, 1));
  }
  painter.restore();
}

}  // namespace teravox::figures
