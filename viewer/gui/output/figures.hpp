// Saves labelled figures of the 3D view and of its orbit.
#pragma once

#include <QPainter>

#include "viewer/figures/figure_file.hpp"
#include "viewer/figures/volume_painter.hpp"
#include "viewer/gui/service/workspace.hpp"

namespace teravox::gui {

inline constexpr int longest_figure_side = 8192;
inline constexpr const char* figure_filter = "PNG (*.png);;PDF (*.pdf);;SVG (*.svg)";

/// Renders the view again at the given size and saves it, without blocking the window. The job
/// deletes itself when it has finished, failed or been cancelled.
class FigureJob : public QObject {
  Q_OBJECT

 public:
  /// With several paths, the frames go once around the cube.
  FigureJob(Workspace& workspace, std::vector<std::string> paths, QSize size, bool overwrite);

  void cancel();

 Q_SIGNALS:
  void progressed(double fraction);

 private:
  void ask();
  void write(const wire::RenderReply& reply);
  void fail(const Error& error);

  Workspace& workspace_;
  std::vector<std::string> paths_;
  QSize size_;
  bool overwrite_;
  std::size_t written_ = 0;
  wire::RenderRequest request_;
  std::shared_ptr<const CubeFacts> facts_;
  std::optional<VolumeScene> scene_;  ///< The first frame fixes this, even if the view changes.
  std::uint64_t call_ = 0;
  bool is_cancelled_ = false;
  std::shared_ptr<void> busy_;
};

}  // namespace teravox::gui
