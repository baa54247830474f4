// The lettering of axes and colour bars.
#pragma once

#include <QFontMetricsF>

#include "viewer/figures/ticks.hpp"

class QPainter;

namespace teravox::figures {

/// A little smaller than the controls' font, and sized in pixels, so that a figure has the same
/// layout on any device.
QFont label_font(const QFont& base);
double widest_label(const std::vector<Tick>& ticks, const QFontMetricsF& metrics);
/// Reads upward, and is shortened if it would not fit the bounds.
void paint_upright_title(QPainter& painter, const QString& title, QPointF middle,
                         const QRectF& bounds);

}  // namespace teravox::figures
