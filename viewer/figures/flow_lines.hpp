// The lines of a trace, as the 3D view draws them.
#pragma once

#include <QPainter>
#include <functional>

#include "common/geometry/camera.hpp"
#include "common/protocol/operations/trace.pb.h"
#include "viewer/figures/colour_bar.hpp"

namespace teravox::figures {

class FlowLines {
 public:
  /// Parts must come in order.
  void add(const wire::LinePart& part);

  [[nodiscard]] Index points() const { return std::ssize(vertices_); }
  /// Returns the colours of the speeds, from 0 to the greatest.
  [[nodiscard]] ColourBar colour_bar() const;
  /// Paints the lines from the far side to the near one, with a dot at each seed.
  void paint(QPainter& painter, const Camera& camera,
             const std::function<QPointF(Point)>& to_screen) const;

 private:
  struct Vertex {
    Point place;
    float speed;  ///< This is that of the step which ends here. A seed has a blank.
  };

  std::vector<Vertex> vertices_;
  std::optional<std::uint32_t> last_line_;
  double last_time_ = 0;
  double top_speed_ = 0;
};

}  // namespace teravox::figures
