// The lettering of axes and colour bars.
#pragma once

#include <QFontMetricsF>

#include "viewer/figures/ticks.hpp"

class QPainter;

namespace teravox::figures {

/// Returns a font a little smaller than `base`. Its size is in pixels, so that a figure has the
/// same layout on any device.
QFont label_font(const QFont& base);
double widest_label(const std::vector<Tick>& ticks, const QFontMetricsF& metrics);
/// Paints a title that reads upward, and shortens it if it would not fit the bounds.
void paint_upright_title(QPainter& painter, const QString& title, QPointF middle,
                         const QRectF& bounds);

}  // namespace teravox::figures
