#include "server/analysis/pv_path.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "server/analysis/samples.hpp"
#include "server/cubes/coordinates.hpp"

namespace teravox {
namespace {

/// A straight part of a path.
struct PathLeg {
  Point start;
  Point end;
  double pixels = 0;
  double length = 0;  ///< This is in degrees if the whole path is on the sky, and else in pixels.
  Point normal = {};  ///< This is one pixel long.
  double width = 1;   ///< In pixels.
};

/// Measures a leg on the sky, step by step. A straight line among the pixels is seldom a great
/// circle, and its steps need not be equal. `worst_deg` rises to the error of taking them so.
std::optional<double> leg_length_deg(const Wcs& wcs, const PathLeg& leg, Index most_steps,
                                     double& worst_deg) {
  const Index steps = clamped<Index>(std::llround(leg.pixels), 1, most_steps);
  const auto fraction = [&](Index step) {
    return static_cast<double>(step) / static_cast<double>(steps);
  };
  const auto place = [&](Index step) {
    const Point point = leg.start + fraction(step) * (leg.end - leg.start);
    return PixelPosition{point.x, point.y};
  };
  std::vector<double> offsets{0};
  for (Index step = 0; step < steps; ++step) {
    const std::optional<double> degrees = wcs.separation_deg(place(step), place(step + 1));
    if (!degrees || *degrees == 0) return std::nullopt;
    offsets.push_back(offsets.back() + *degrees);
  }
  for (Index step = 0; step < steps; ++step)
    worst_deg = greater(worst_deg, std::abs(offsets[step] - offsets.back() * fraction(step)));
  return offsets.back();
}

/// Returns the legs between the vertices, and sets the lengths of the path.
std::vector<PathLeg> measured_legs(Job& job, const Wcs& wcs, const std::vector<Point>& vertices,
                                   PvPath& path) {
  std::vector<PathLeg> legs;
  const Index most_steps = clamped<Index>((Index{1} << 20) / std::ssize(vertices), 1, 1024);
  std::optional<double> degrees = 0;
  double worst_deg = 0;
  for (std::size_t index = 1; index < vertices.size(); ++index) {
    const Point along = vertices[index] - vertices[index - 1];
    PathLeg leg{vertices[index - 1], vertices[index], std::hypot(along.x, along.y)};
    leg.normal = {-along.y / leg.pixels, along.x / leg.pixels, 0};
    const auto own = degrees ? leg_length_deg(wcs, leg, most_steps, worst_deg) : std::nullopt;
    degrees = degrees && own ? std::optional(*degrees + *own) : std::nullopt;
    leg.length = own.value_or(0);
    path.length_pixels += leg.pixels;
    legs.push_back(leg);
  }
  path.length_deg = degrees;
  if (!degrees) {
    for (PathLeg& leg : legs) leg.length = leg.pixels;
  } else if (worst_deg > 0.1 * *degrees / path.length_pixels) {
    job.warn(fmt::format(
        "the path's samples are unevenly spaced on the sky, so an offset in the header may be "
        "wrong by {:.3g} arcsec; use a shorter path",
        3600 * worst_deg));
  }
  return legs;
}

void set_leg_width(PathLeg& leg, const Coordinates& coordinates, const wire::Quantity& width) {
  // Unless pixels are square, a right angle on the sky is none among the pixels.
  const SkyMetric metric =
      coordinates.metric_at(leg.start + 0.5 * (leg.end - leg.start), width, "width");
  const Point normal{metric.yy * leg.normal.x - metric.xy * leg.normal.y,
                     metric.xx * leg.normal.y - metric.xy * leg.normal.x, 0};
  leg.normal = 1 / std::hypot(normal.x, normal.y) * normal;
  leg.width = width.value() / metric.length(leg.normal.x, leg.normal.y);
}

/// Returns the fewest samples that are at most a pixel apart. A slit has one at its centre.
Index usual_samples(const std::vector<PathLeg>& legs, const PvPath& path) {
  const double length = path.length_deg.value_or(path.length_pixels);
  double steps = 1;
  for (const PathLeg& leg : legs) {
    // A leg that is much shorter than a pixel has no scale worth keeping to.
    if (leg.pixels >= lesser(1e-3, path.length_pixels / static_cast<double>(2 * legs.size())))
      steps = greater(steps, leg.pixels * (length / leg.length));
  }
  const double slack = legs.size() == 1 ? 1e-9 : 1e-3;
  const auto count = static_cast<Index>(std::ceil(lesser(steps, 1e15) - slack)) + 1;
  return path.is_centred ? count / 2 * 2 + 1 : count;
}

/// Spaces the samples evenly along the whole path.
void add_path_points(const std::vector<PathLeg>& legs, PvPath& path) {
  const auto across = static_cast<double>(path.across);
  const auto add = [&](const PathLeg& leg, Point middle) {
    for (Index index = 0; index < path.across; ++index)
      path.points.push_back(middle + (static_cast<double>(index) - (across - 1) / 2) * leg.width /
                                         across * leg.normal);
  };
  auto leg = legs.begin();
  if (legs.size() == 1) {
    for (const Point& middle : points_between(leg->start, leg->end, path.samples))
      add(*leg, middle);
    return;
  }
  const double step =
      path.length_deg.value_or(path.length_pixels) / static_cast<double>(path.samples - 1);
  double passed = 0;
  for (Index sample = 0; sample < path.samples; ++sample) {
    const double offset = static_cast<double>(sample) * step;
    while (offset > passed + leg->length && leg + 1 != legs.end()) passed += leg++->length;
    add(*leg, leg->start + lesser((offset - passed) / leg->length, 1.0) * (leg->end - leg->start));
  }
}

/// Only the ends that are typed must lie in the box, since a region may come from a larger image.
void require_path_to_meet(Job& job, const RequestedCube& requested, const PvPath& path) {
  const Point low = to_point(requested.box.begin) - Point{0.5, 0.5, 0};
  const Point high = to_point(requested.box.end) - Point{0.5, 0.5, 0};
  Index outside = 0;
  for (Index sample = 0; sample < path.samples; ++sample) {
    const auto points = std::span(path.points).subspan(sample * path.across, path.across);
    if (std::ranges::none_of(points, [&](Point point) {
          return point.x >= low.x && point.x <= high.x && point.y >= low.y && point.y <= high.y;
        }))
      ++outside;
  }
  const std::string box =
      fmt::format("{}, in {}", requested.metadata.name, box_text(requested.box));
  if (outside == path.samples) throw Error("no sample of the path lies within " + box);
  if (outside > 0)
    job.warn(fmt::format("{} of the path's {} samples are blank, since they lie outside {}",
                         outside, path.samples, box));
}

}  // namespace

PvPath lay_pv_path(Job& job, const RequestedCube& requested, const wire::PvRequest& request) {
  PvPath path;
  path.is_centred = request.has_slit();
  std::vector<PathLeg> legs =
      measured_legs(job, *requested.metadata.wcs, pv_vertices(job, requested, request), path);
  const Coordinates coordinates(job, requested.metadata);
  if (request.has_width()) {
    for (PathLeg& leg : legs) set_leg_width(leg, coordinates, request.width());
  }
  path.width_pixels = std::ranges::max(legs, {}, &PathLeg::width).width;
  path.samples = request.has_samples() ? request.samples() : usual_samples(legs, path);
  if (path.samples < 2 || path.samples > most_line_samples)
    throw field_error("samples", fmt::format(" must be from 2 to {}, and is {}", most_line_samples,
                                             path.samples));
  const double widest =
      std::floor(static_cast<double>(most_line_samples) / static_cast<double>(path.samples));
  if (!std::ranges::all_of(
          legs, [&](const PathLeg& leg) { return leg.width > 0 && leg.width <= widest; })) {
    throw field_error(
        "width", fmt::format(" must be above 0 and, with {} samples, at most {}", path.samples,
                             coordinates.length_text(x_axis, widest, request.width(), "width")));
  }
  path.across = static_cast<Index>(std::max(1.0, std::ceil(path.width_pixels - 1e-4)));
  job.charge("this path", path.samples * path.across * line_sample_bytes,
             "ask for fewer --samples, or a smaller --width");
  add_path_points(legs, path);
  if (!request.has_start()) require_path_to_meet(job, requested, path);
  return path;
}

}  // namespace teravox
