#include "viewer/figures/flow_lines.hpp"

#include <cmath>
#include <map>

namespace teravox::figures {

void FlowLines::add(const wire::LinePart& part) {
  for (int index = 0; index < part.lines_size(); ++index) {
    const double time = part.points(4 * index);
    Vertex vertex{
        {part.points(4 * index + 1), part.points(4 * index + 2), part.points(4 * index + 3)},
        blank};
    if (std::exchange(last_line_, part.lines(index)) == part.lines(index)) {
      const Point move = vertex.place - vertices_.back().place;
      vertex.speed =
          time == last_time_
              ? 0
              : static_cast<float>(std::sqrt(dot(move, move)) / std::abs(time - last_time_));
      top_speed_ = greater<double>(top_speed_, vertex.speed);
    }
    last_time_ = time;
    vertices_.push_back(vertex);
  }
}

ColourBar FlowLines::colour_bar() const {
  // The darkest colours of the map would be lost on the black behind the lines.
  return {
      {0, top_speed_ > 0 ? top_speed_ : 1}, "Speed", [map = ColourMap("viridis")](double share) {
        return to_colour(map.at(0.2 + 0.8 * share));
      }};
}

void FlowLines::paint(QPainter& painter, const Camera& camera,
                      const std::function<QPointF(Point)>& to_screen) const {
  constexpr int shades = 32;
  constexpr double shortest_pixels = 3;
  const ColourBar bar = colour_bar();
  const Point forward = camera.basis().forward;
  // Segments of one shade, in one of a few slabs of depth, are drawn in one call.
  const double slab = std::max(camera.width, camera.height) / camera.scale / 24;
  std::map<std::pair<Index, int>, QList<QLineF>> segments;
  QPolygonF seeds;
  QPointF last;
  for (std::size_t index = 0; index < vertices_.size(); ++index) {
    const Vertex& vertex = vertices_[index];
    const QPointF place = to_screen(vertex.place);
    if (is_blank(vertex.speed)) {
      seeds << (last = place);
      continue;
    }
    const bool is_last = index + 1 == vertices_.size() || is_blank(vertices_[index + 1].speed);
    if (!is_last && (place - last).manhattanLength() < shortest_pixels) continue;
    const Point stretched{vertex.place.x, vertex.place.y, vertex.place.z * camera.z_scale};
    segments[{std::llround(-dot(stretched, forward) / slab),
              static_cast<int>(std::lround((shades - 1) * vertex.speed / bar.scale.high))}]
        << QLineF(std::exchange(last, place), place);
  }
  for (const auto& [key, lines] : segments) {
    // Qt draws a line of one pixel many times faster than a wider one.
    painter.setPen(QPen(bar.colour(key.second / (shades - 1.0)), 1));
    painter.drawLines(lines);
  }
  painter.setPen(QPen(Qt::white, 3, Qt::SolidLine, Qt::RoundCap));
  painter.drawPoints(seeds);
}

}  // namespace teravox::figures
