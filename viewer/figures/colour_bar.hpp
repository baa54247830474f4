// A colour bar with its ticks and unit.
#pragma once

#include <QColor>
#include <QFontMetricsF>

#include "viewer/figures/lettering.hpp"
#include "viewer/figures/results.hpp"

class QPainter;

namespace teravox::figures {

QColor to_colour(const std::array<double, 3>& rgb);

struct ColourBar {
  Scale scale;
  QString unit;
  /// Returns the colour for a brightness from 0 to 1.
  std::function<QColor(double brightness)> colour;

  static ColourBar of_map(const std::string& colour_map, const Scale& scale, const QString& unit);
  static ColourBar of_function(const TransferFunction& function, const Scale& scale,
                               const QString& unit);

  /// Returns the width of the bar together with its labels.
  [[nodiscard]] double width(const QFontMetricsF& metrics) const;
  void paint(QPainter& painter, QPointF top_left, double height, const QRectF& bounds) const;
};

}  // namespace teravox::figures
