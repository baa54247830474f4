// What is drawn over a map. Everything is in the map's pixels, so it serves any window of it.
#pragma once

#include <QLineF>
#include <QString>

#include "common/astro/wcs.hpp"
#include "viewer/figures/plot_map.hpp"

class QPainter;

namespace teravox::figures {

struct Contour {
  double level = 0;
  std::vector<Polyline> lines;
};

struct Outline {
  std::vector<Polyline> lines;
  QString label;
  bool is_excluded = false;
};

struct MapLayers {
  /// With this, the frame has ticks where the lines of the sky's grid meet it.
  std::shared_ptr<const Wcs> sky = {};
  bool has_grid = false;
  bool has_compass = false;
  std::vector<QPointF> beam = {};  ///< This is what CubeFacts::beam_outline() returns.
  /// These two may be large, so copies of the layers share them.
  std::shared_ptr<const std::vector<Contour>> contours = {};
  std::shared_ptr<const std::vector<Outline>> outlines = {};
  std::optional<QLineF> ruler = {};  ///< It is labelled with its length.
  QString caption = {};              ///< This is shown in the upper left corner.
  /// Returns the map's colour at a place. Lines are black or white, as shows best on it.
  std::function<QColor(QPointF place)> colour_at = {};
};

/// Paints the layers within the map's area. A label that would cover another is left out.
void paint_layers(QPainter& painter, const PlotMap& map, const MapLayers& layers);

}  // namespace teravox::figures
