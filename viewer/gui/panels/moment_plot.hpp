// Shows the moment map.
#pragma once

#include "viewer/figures/scenes.hpp"
#include "viewer/gui/panels/plot.hpp"
#include "viewer/gui/service/workspace.hpp"

namespace teravox::gui {

/// Returns the colours of a moment map: the user's, or else ones that suit it.
MapStyle style_of_moment(const ViewState& state, wire::MomentRequest::Order order,
                         const Raster& raster, const std::string& unit);

class MomentPlot : public Plot {
 public:
  /// The main view's map is not coloured while it is hidden.
  MomentPlot(Workspace& workspace, bool is_main);

  /// Returns nothing while there is no map.
  [[nodiscard]] std::optional<Scale> scale() const {
    return plain_ ? std::optional(plain_->colour_bar->scale) : std::nullopt;
  }

 private:
  void take();
  void refresh();
  void hover(QPointF place);

  Workspace& workspace_;
  Session& session_;
  bool is_main_;
  Raster raster_;
  std::string unit_;
  Range channels_;
  std::optional<PlotScene> plain_;  ///< This is the map without its overlays.
  std::tuple<std::string, std::string, std::optional<Scale>> coloured_by_;
};

}  // namespace teravox::gui
