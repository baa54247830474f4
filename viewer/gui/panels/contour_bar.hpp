// Traces another image's contours for the main map, and lets the user set their levels.
#pragma once

#include <QLabel>
#include <QLineEdit>

#include "viewer/gui/panels/plot.hpp"
#include "viewer/gui/service/other_plane.hpp"
#include "viewer/gui/service/workspace.hpp"

namespace teravox::gui {

class ContourBar : public QWidget {
 public:
  /// `traced` is called when contours() changes.
  ContourBar(Workspace& workspace, std::function<void()> traced);

  /// Keeps the contours fit for what a map has in sight. With null, there are none.
  void follow(const Plot* map);
  [[nodiscard]] const std::shared_ptr<const std::vector<Contour>>& contours() const {
    return contours_;
  }

  [[nodiscard]] const AnyFeed& feed() const { return other_; }

 private:
  void take_levels(const QString& text);
  [[nodiscard]] std::vector<double> levels() const;
  void trace();
  void show_levels();
  void show_note();
  [[nodiscard]] std::vector<double> ContourSettings::* own_levels() const {
    return other_.plane() && other_.plane()->moment ? &ContourSettings::moment_levels
                                                    : &ContourSettings::levels;
  }

  Workspace& workspace_;
  std::function<void()> traced_;
  OtherPlane other_;
  QLineEdit* field_;
  QLabel* note_;
  double moment_peak_ = 0;  ///< Finding it sorts the map, so that is done once, when it arrives.
  std::vector<double> traced_levels_;
  QString failure_;

  std::shared_ptr<const std::vector<Contour>> contours_;
};

}  // namespace teravox::gui
