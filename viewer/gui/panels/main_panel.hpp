// The middle of the window. It holds the 3D view, or a large map with those that it is compared to.
#pragma once

#include <QGridLayout>
#include <QStackedWidget>

#include "viewer/gui/panels/contour_bar.hpp"
#include "viewer/gui/panels/matched_plot.hpp"
#include "viewer/gui/panels/panels.hpp"
#include "viewer/gui/panels/volume_view.hpp"

namespace teravox::gui {

/// Makes the row of tools and overlays above the large map.
QWidget* make_map_bar(Workspace& workspace, const CubeChooser& choose_cube);

class MainPanel : public QStackedWidget {
 public:
  MainPanel(Workspace& workspace, const CubeChooser& choose_cube);

  [[nodiscard]] VolumeView& volume() const { return *volume_; }
  /// Returns null while the 3D view is shown.
  [[nodiscard]] Plot* map() const { return leader_; }

 private:
  void refresh();
  void arrange(Plot* leader, const std::vector<Index>& compared, Comparison comparison);
  void follow_leader();
  void add_layers(Plot& plot);
  void blink();

  Workspace& workspace_;
  VolumeView* volume_;
  Plot* channel_map_;
  Plot* moment_map_;
  ContourBar* contours_;
  QGridLayout* grid_;
  Plot* leader_ = nullptr;
  std::vector<MatchedPlot*> matched_;
  std::vector<Index> compared_;
  Comparison comparison_ = Comparison::side_by_side;
  QTimer blinker_;
  std::size_t blinks_ = 0;
};

}  // namespace teravox::gui
