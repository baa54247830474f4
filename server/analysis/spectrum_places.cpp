#include "server/analysis/spectrum_places.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "server/cubes/coordinates.hpp"

namespace teravox {

Aperture circle_in(Job& job, const RequestedCube& requested,
                   const wire::SpectrumRequest::Circle& circle) {
  const Coordinates coordinates(job, requested.metadata);
  const Point center = coordinates.point_in(requested.box, circle.center(), 2, "circle");
  const SkyMetric metric = coordinates.metric_at(center, circle.radius(), "circle");
  if (circle.radius().value() < 0 || !std::isfinite(circle.radius().value()))
    throw field_error("circle", ": the radius must be 0 or more", Fault::usage);
  // A voxel exactly on the circle is inside, whatever rounding does.
  const double slack = circle.radius().unit() == wire::Quantity::VOXEL ? 1e-12 : 1e-6;
  const double radius = std::min(circle.radius().value(), 1e12) * (1 + slack);
  const double determinant = metric.xx * metric.yy - metric.xy * metric.xy;
  const auto whole_within = [](double middle, double reach) {
    return Range{static_cast<Index>(std::ceil(middle - std::min(reach, 1e15))),
                 static_cast<Index>(std::floor(middle + std::min(reach, 1e15))) + 1};
  };
  const Range all_rows = whole_within(center.y, radius * std::sqrt(metric.xx / determinant));
  const Range rows = overlap(all_rows, requested.box.along(y_axis));
  bool is_cut = !all_rows.empty() && rows != all_rows;
  std::vector<Range> spans;
  Range columns;
  for (Index y = rows.begin; y < rows.end; ++y) {
    const double rise = static_cast<double>(y) - center.y;
    const double room = std::max(0.0, metric.xx * radius * radius - determinant * rise * rise);
    const Range span =
        whole_within(center.x - metric.xy * rise / metric.xx, std::sqrt(room) / metric.xx);
    spans.push_back(overlap(span, requested.box.along(x_axis)));
    is_cut = is_cut || spans.back().size() < span.size();
    columns = hull(columns, spans.back());
  }
  if (columns.empty())
    throw field_error("circle",
                      fmt::format(" holds no voxel's centre; use a radius of {} or more, or --at",
                                  coordinates.length_text(x_axis, 1, circle.radius(), "circle")));
  if (is_cut) job.warn("--circle reaches beyond the voxels, and only those inside count");
  return {requested.box.with(x_axis, columns).with(y_axis, rows), spans};
}

std::vector<Point> line_of_sight(const Camera& camera, double px, double py, const Box& box) {
  if (!(px >= -0.5 && px <= camera.width - 0.5 && py >= -0.5 && py <= camera.height - 0.5)) {
    throw field_error(
        "pick", fmt::format(" is outside the picture; give px from 0 to {} and py from 0 to {}, or "
                            "the picture's --size",
                            camera.width - 1, camera.height - 1));
  }
  Point direction = camera.ray_direction();
  const int axis =
      std::ranges::max(memory_order, {}, [&](int one) { return std::abs(direction[one]); });
  const double steepest = std::abs(direction[axis]);
  direction = {direction.x / steepest, direction.y / steepest, direction.z / steepest};
  // From here on, distances count voxel planes, and whole ones lie on planes.
  Point origin = camera.ray_origin(px, py);
  const double plane = std::round(origin[axis]);
  origin = origin + (plane - origin[axis]) * direction[axis] * direction;
  origin[axis] = plane;
  const auto [near, far] = crossing(origin, direction, box);
  if (near >= far)
    throw field_error(
        "pick", fmt::format(": the line of sight of pixel {},{} misses the cube; pick a pixel that "
                            "`teravox render` draws with the same camera options",
                            px, py));
  const double per_plane = std::ceil(std::sqrt(dot(direction, direction)) - 1e-12);
  std::vector<Point> points;
  for (auto step = static_cast<Index>(std::ceil(near * per_plane));
       static_cast<double>(step) < far * per_plane; ++step) {
    points.push_back(origin + static_cast<double>(step) / per_plane * direction);
  }
  if (points.empty()) points.push_back(origin + (near + far) / 2 * direction);
  return points;
}

}  // namespace teravox
