// A plot: labelled axes and a colour bar around whatever is painted between them.
#pragma once

#include "viewer/figures/colour_bar.hpp"

namespace teravox::figures {

/// Converts between data coordinates and positions on the screen.
struct PlotMap {
  QRectF area;
  Interval x;
  Interval y;

  [[nodiscard]] QPointF to_screen(QPointF data) const {
    return {area.left() + area.width() * x.fraction_at(data.x()),
            area.bottom() - area.height() * y.fraction_at(data.y())};
  }
  [[nodiscard]] QPointF to_data(QPointF screen) const {
    return {x.at((screen.x() - area.left()) / area.width()),
            y.at((area.bottom() - screen.y()) / area.height())};
  }
};

struct PlotScene {
  Axis x;
  Axis y;
  /// Paints the content, clipped to the plot's area. The pen starts with the colour of the text.
  std::function<void(QPainter&, const PlotMap&)> paint;
  QString title = {};
  std::optional<ColourBar> colour_bar = {};
  bool has_square_pixels = false;
  bool zooms_y = true;
  std::shared_ptr<const void> keeps_alive = {};  ///< This owns whatever the axes refer to.

  /// Adds something that is painted over what the scene has so far.
  void overlay(const std::function<void(QPainter&, const PlotMap&)>& more) {
    paint = [first = paint, more](QPainter& painter, const PlotMap& map) {
      first(painter, map);
      more(painter, map);
    };
  }
};

/// Fits a scene's axes within `bounds`, so that they show the intervals `x` and `y`.
PlotMap lay_out(const PlotScene& scene, const QRectF& bounds, const QFont& font, Interval x,
                Interval y);

/// Labels are drawn with the painter's pen, in a font a little smaller than the painter's.
void paint_plot(QPainter& painter, const QRectF& bounds, const PlotScene& scene,
                const PlotMap& map);

}  // namespace teravox::figures
