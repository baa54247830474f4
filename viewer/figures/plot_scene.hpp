// A plot: labelled axes and a colour bar around whatever is painted between them.
#pragma once

#include "viewer/figures/colour_bar.hpp"

namespace teravox::figures {

/// Between data and the place where it is painted.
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
  /// Clipped to the area. The painter's pen has the colour of the text.
  std::function<void(QPainter&, const PlotMap&)> paint;
  QString title = {};
  std::optional<ColourBar> colour_bar = {};
  bool has_square_pixels = false;
  bool zooms_y = true;
  std::shared_ptr<const void> keeps_alive = {};  ///< What the axes refer to.

  /// Adds something that is painted over what the scene has so far.
  void overlay(const std::function<void(QPainter&, const PlotMap&)>& more) {
    paint = [first = paint, more](QPainter& painter, const PlotMap& map) {
      first(painter, map);
      more(painter, map);
    };
  }
};

/// Places a scene's axes within some bounds, so that they show these intervals.
PlotMap lay_out(const PlotScene& scene, const QRectF& bounds, const QFont& font, Interval x,
                Interval y);

/// Labels take the painter's pen, and a font a little smaller than the painter's.
void paint_plot(QPainter& painter, const QRectF& bounds, const PlotScene& scene,
                const PlotMap& map);

}  // namespace teravox::figures
