// A plot: labelled axes and a colour bar around whatever is painted between them.
#pragma once

#include "viewer/figures/colour_bar.hpp"
#include "viewer/figures/map_layers.hpp"

namespace teravox::figures {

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
  MapLayers layers = {};                         ///< These are painted over the content.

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
                Interval y, const Theme& theme = Theme::dark());

/// Labels are drawn in the map's theme, and in a font a little smaller than the painter's.
void paint_plot(QPainter& painter, const QRectF& bounds, const PlotScene& scene,
                const PlotMap& map);

// These are parts of paint_plot(), for figures of several plots. They use the font as it is.
void paint_inside(QPainter& painter, const PlotScene& scene, const PlotMap& map);
double title_height(const QString& title, const QFont& font, double width, const Theme& theme);
/// The title starts over `above` if it fits the bounds so, and otherwise further left.
void paint_title(QPainter& painter, const QString& title, const QRectF& bounds, QPointF above,
                 const Theme& theme);

}  // namespace teravox::figures
