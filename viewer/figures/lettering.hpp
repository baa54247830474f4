// The lettering of axes and colour bars.
#pragma once

#include <QFontMetricsF>
#include <QStringList>

#include "viewer/figures/ticks.hpp"

class QPainter;

namespace teravox::figures {

/// Returns a font a little smaller than `base`. Its size is in pixels, so that a figure has the
/// same layout on any device.
QFont label_font(const QFont& base);
/// Spells a unit that an old header has in capitals, such as JY/BEAM, as a paper does.
QString unit_label(QString unit);

double widest_label(const std::vector<Tick>& ticks, const QFontMetricsF& metrics);
/// Paints a title that reads upward, and shortens it if it would not fit the bounds.
void paint_upright_title(QPainter& painter, const QString& title, QPointF middle,
                         const QRectF& bounds);
/// The middle of the text's capitals lies at `middle`.
void paint_centred(QPainter& painter, const QString& text, QPointF middle);
/// Breaks text into lines, between words where it can.
QStringList wrapped_lines(const QString& text, const QFont& font, double width);
/// Returns the length of a box along a direction, which has a length of 1.
double extent_along(QSizeF size, QPointF direction);

/// Remembers where labels lie, so that no two overlap.
class LabelRoom {
 public:
  explicit LabelRoom(const QRectF& bounds) : bounds_(bounds) {}

  /// Takes a box if it is free and within the bounds, and returns whether it did.
  bool claim(const QRectF& box);

 private:
  QRectF bounds_;
  std::vector<QRectF> taken_;
};

}  // namespace teravox::figures
