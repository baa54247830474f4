#include "viewer/figures/plot_map.hpp"

#include <QLineF>
#include <algorithm>

namespace teravox::figures {
namespace {

/// Returns the fractions of a line between which it lies in an area. The first is the greater if
/// it misses the area.
Interval part_inside(const QLineF& line, const QRectF& area) {
  Interval part{0, 1};
  const auto narrow = [&](double start, double step, double low, double high) {
    if (step == 0) {
      if (start < low || start > high) part = {1, 0};
      return;
    }
    const Interval crossings{(low - start) / step, (high - start) / step};
    part = {std::max(part.from, crossings.low()), std::min(part.to, crossings.high())};
  };
  narrow(line.x1(), line.dx(), area.left(), area.right());
  narrow(line.y1(), line.dy(), area.top(), area.bottom());
  return part;
}

}  // namespace

std::vector<QPolygonF> PlotMap::visible_parts(const std::vector<Polyline>& lines) const {
  std::vector<QPolygonF> parts;
  for (const Polyline& line : lines) {
    bool continues = false;
    for (std::size_t index = 1; index < line.size(); ++index) {
      const QLineF step(to_screen({line[index - 1].x, line[index - 1].y}),
                        to_screen({line[index].x, line[index].y}));
      const Interval part = part_inside(step, area);
      const bool shows = part.from < part.to;
      if (shows && !continues) parts.emplace_back() << step.pointAt(part.from);
      if (shows) parts.back() << step.pointAt(part.to);
      continues = shows && part.to == 1;
    }
  }
  return parts;
}

}  // namespace teravox::figures
