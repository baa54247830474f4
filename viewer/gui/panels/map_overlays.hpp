// Adds what every map of the sky shows over its image.
#pragma once

#include "viewer/figures/plot_scene.hpp"
#include "viewer/gui/service/workspace.hpp"

namespace teravox::gui {

/// Adds the regions, the ruler, the crosshair with its circle, the PV line, the catalogue's rows,
/// and the sources that reach into some channels.
void add_overlays(PlotScene& scene, const Workspace& workspace, Range channels);

inline QPointF on_sky(Point place) { return {place.x, place.y}; }

}  // namespace teravox::gui
