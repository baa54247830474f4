#include "viewer/figures/lettering.hpp"

#include <QFontInfo>
#include <QPainter>
#include <QTextLayout>
#include <algorithm>

namespace teravox::figures {

QFont label_font(const QFont& base) {
  QFont font = base;
  font.setPixelSize(std::max(10, QFontInfo(base).pixelSize() * 11 / 12));
  return font;
}

QString unit_label(QString unit) {
  // MJY is left alone, since it may be milli or mega.
  if (unit.startsWith("JY")) unit.replace(0, 2, "Jy");
  return unit.replace("/BEAM", "/beam").replace("/PIXEL", "/pixel").replace("KM/S", "km/s");
}

double widest_label(const std::vector<Tick>& ticks, const QFontMetricsF& metrics) {
  double widest = 0;
  for (const Tick& tick : ticks) widest = std::max(widest, metrics.horizontalAdvance(tick.label));
  return widest;
}

void paint_upright_title(QPainter& painter, const QString& title, QPointF middle,
                         const QRectF& bounds) {
  const QFontMetricsF metrics(painter.font());
  QString text = title;
  // "Radio velocity (km/s, LSRK)" can do without its frame, and then without its name, but not its
  // unit.
  if (metrics.horizontalAdvance(text) > bounds.height() && text.contains(", ") &&
      text.endsWith(')'))
    text = text.section(", ", 0, 0) + ')';
  if (metrics.horizontalAdvance(text) > bounds.height() && text.contains(" (") &&
      text.endsWith(')'))
    text = text.section(" (", 1).chopped(1);
  text = metrics.elidedText(text, Qt::ElideRight, bounds.height());
  const double half = metrics.horizontalAdvance(text) / 2;
  painter.save();
  painter.translate(middle.x(),
                    std::max(bounds.top() + half, std::min(middle.y(), bounds.bottom() - half)));
  painter.rotate(-90);
  painter.drawText(QPointF(-half, metrics.capHeight() / 2), text);
  painter.restore();
}

void paint_centred(QPainter& painter, const QString& text, QPointF middle) {
  const QFontMetricsF metrics(painter.font());
  painter.drawText(middle + QPointF(-metrics.horizontalAdvance(text), metrics.capHeight()) / 2,
                   text);
}

QStringList wrapped_lines(const QString& text, const QFont& font, double width) {
  QTextLayout layout(text, font);
  QTextOption option;
  option.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
  layout.setTextOption(option);
  layout.beginLayout();
  QStringList lines;
  for (QTextLine line = layout.createLine(); line.isValid(); line = layout.createLine()) {
    line.setLineWidth(width);
    lines << text.mid(line.textStart(), line.textLength()).trimmed();
  }
  layout.endLayout();
  return lines;
}

double extent_along(QSizeF size, QPointF direction) {
  return std::abs(direction.x()) * size.width() + std::abs(direction.y()) * size.height();
}

bool LabelRoom::claim(const QRectF& box) {
  if (!bounds_.contains(box) ||
      std::ranges::any_of(taken_, [&](const QRectF& other) { return other.intersects(box); }))
    return false;
  taken_.push_back(box);
  return true;
}

}  // namespace teravox::figures
