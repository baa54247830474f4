// Paints a frame with its box, axes, colour bar and marks, for both the window and saved figures.
#pragma once

#include <QPainter>

#include "common/statistics/mini_map.hpp"
#include "common/surfaces/shaded_mesh.hpp"
#include "viewer/figures/flow_lines.hpp"
#include "viewer/figures/marks.hpp"
#include "viewer/figures/results.hpp"
#include "viewer/figures/theme.hpp"

namespace teravox::figures {

/// Converts voxel positions to screen positions, for a frame that is centred in `bounds`.
class Projection {
 public:
  Projection(const Camera& camera, const QRectF& bounds);

  [[nodiscard]] QPointF to_screen(Point voxel) const;
  /// Returns the rectangle that the frame's picture covers.
  [[nodiscard]] QRectF picture() const;
  /// Returns whether the camera sees the outside of a box's upper or lower face along an axis.
  [[nodiscard]] bool sees_face(int axis, bool upper) const {
    return (basis_.forward[axis] < 0) == upper;
  }

 private:
  Camera camera_;
  ViewBasis basis_;
  QPointF middle_;
  double magnification_;
};

struct VolumeScene {
  Frame frame;
  std::shared_ptr<const CubeFacts> facts;
  std::string spectral_type;
  QString title;
  std::optional<Point> crosshair = {};
  std::optional<Segment> sight = {};
  std::optional<NoiseCellGrid> grid = {};
  std::vector<Box> client_boxes = {};
  std::shared_ptr<const ShadedMesh> surface = {};
  std::shared_ptr<const Marks> marks = {};
  std::shared_ptr<const FlowLines> lines = {};
  std::optional<QRectF> picture = {};  ///< The frame lies here, or else fills the bounds.
};

/// On paper, only the box is black. Otherwise all the bounds are, whatever the theme.
void paint_volume(QPainter& painter, const QRectF& bounds, const VolumeScene& scene,
                  const Theme& theme = Theme::dark());

}  // namespace teravox::figures
