// Shows another open cube on the pixels of the main map, at the same position and velocity.
#pragma once

#include "viewer/figures/scenes.hpp"
#include "viewer/gui/panels/plot.hpp"
#include "viewer/gui/service/other_plane.hpp"
#include "viewer/gui/service/workspace.hpp"

namespace teravox::gui {

/// Returns what to ask of another cube for the part of the sky that a map has in sight.
OtherPlane::Wish wish_under(const Plot& map, const View& view, Index cube,
                            std::optional<Index> moment);

class MatchedPlot : public Plot {
 public:
  /// The two plots zoom and pan together.
  MatchedPlot(Workspace& workspace, Index cube, Plot& leader);

  [[nodiscard]] const Raster& raster() const { return raster_; }
  void refresh();

 private:
  void redraw();
  [[nodiscard]] PlotScene matched_scene(const OtherPlane::Plane& plane, const MapStyle& style);
  void hover(QPointF place);

  Workspace& workspace_;
  Index cube_;
  Plot& leader_;
  OtherPlane other_;
  Raster raster_;                   ///< This has the screen's resolution.
  std::optional<PlotScene> plain_;  ///< This is the map without its overlays.
  std::tuple<Interval, Interval, QSize, std::optional<Scale>> drawn_for_;
};

}  // namespace teravox::gui
