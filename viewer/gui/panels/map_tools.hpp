// Turns the mouse and the keys on a map of the sky into edits: it moves the crosshair, and draws,
// chooses, moves and resizes regions, the ruler and the PV line.
#pragma once

#include "viewer/gui/panels/plot.hpp"
#include "viewer/gui/service/workspace.hpp"

namespace teravox::gui {

class MapTools : public QObject {
 public:
  /// The plot owns the tools.
  MapTools(Workspace& workspace, Plot& plot);

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  /// Edits the state for a drag that has reached a place.
  using Drag = std::function<void(ViewState& state, const View& view, QPointF place)>;
  using Line = std::optional<Segment> ViewState::*;

  void press(QPointF place, Qt::KeyboardModifiers keys);
  void drag_to(QPointF place);
  void release();
  void add_vertex(QPointF place);
  void close_polygon();
  void paint(QPainter& painter, const PlotMap& map) const;

  [[nodiscard]] static Drag drawing(Tool tool, QPointF start);
  /// These return nothing if there is nothing to take hold of at the place.
  [[nodiscard]] Drag grip_at(const View& view, QPointF place) const;
  [[nodiscard]] Drag grip_on_line(const View& view, Line line, QPointF place) const;
  [[nodiscard]] std::optional<Index> region_at(const View& view, QPointF place) const;
  [[nodiscard]] bool is_near(QPointF place, QLineF line) const;

  Workspace& workspace_;
  Session& session_;
  Plot& plot_;
  Drag drag_;
  std::vector<SharedShape> regions_dragged_;  ///< The drag's last step left these.
  std::vector<QPointF> vertices_;             ///< These are of the polygon that is being drawn.
  QPointF cursor_;
  PlotMap map_;  ///< This is the plot's, as of the last press or hover.
};

}  // namespace teravox::gui
