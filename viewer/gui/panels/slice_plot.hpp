// Shows a plane through the crosshair. It fetches only what is visible, at the screen's resolution.
#pragma once

#include "viewer/figures/plot_content.hpp"
#include "viewer/gui/panels/plot.hpp"
#include "viewer/gui/service/workspace.hpp"

namespace teravox::gui {

class SlicePlot : public Plot {
 public:
  /// The main view's map is large, so it asks for nothing while it is hidden.
  SlicePlot(Workspace& workspace, int fixed_axis, bool is_main = false);

  [[nodiscard]] bool is_busy() const { return feed_.is_busy(); }
  [[nodiscard]] const Raster& raster() const { return raster_; }

 private:
  void refresh();
  void ask();
  void take();
  void recolour();
  [[nodiscard]] QString title(const View& view) const;
  void paint_content(QPainter& painter, const PlotMap& map) const;
  [[nodiscard]] Point point_at(const View& view, QPointF place) const;
  void drag(QPointF place);
  /// Returns a mark's rectangle on the screen, or nothing if it does not belong on this plane.
  [[nodiscard]] std::optional<QRectF> place_of(const Mark& mark, const View& view,
                                               const PlotMap& map) const;
  void hover(QPointF place);

  Workspace& workspace_;
  Session& session_;
  bool is_main_;
  int fixed_;
  int across_;
  int up_;
  Feed<wire::SliceRequest, wire::SliceReply> feed_;
  Raster raster_;
  QImage image_;
  QString coloured_by_;
  std::optional<QPointF> cursor_;
};

}  // namespace teravox::gui
