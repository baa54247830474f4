// Where a plot's data lie on the screen.
#pragma once

#include <QPolygonF>
#include <QRectF>

#include "common/geometry/curve_tracing.hpp"
#include "viewer/figures/theme.hpp"
#include "viewer/figures/ticks.hpp"

namespace teravox::figures {

/// Converts between data coordinates and positions on the screen.
struct PlotMap {
  QRectF area;
  Interval x;
  Interval y;
  Theme theme = Theme::dark();

  [[nodiscard]] QPointF to_screen(QPointF data) const {
    return {area.left() + area.width() * x.fraction_at(data.x()),
            area.bottom() - area.height() * y.fraction_at(data.y())};
  }
  [[nodiscard]] QPointF to_data(QPointF screen) const {
    return {x.at((screen.x() - area.left()) / area.width()),
            y.at((area.bottom() - screen.y()) / area.height())};
  }
  /// Returns the parts of the lines that lie in the area, on the screen.
  [[nodiscard]] std::vector<QPolygonF> visible_parts(const std::vector<Polyline>& lines) const;
};

}  // namespace teravox::figures
