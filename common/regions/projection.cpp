#include "common/regions/projection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace teravox {
namespace {

Point pixel_point(const RegionPoint& point) { return {point.x.value, point.y.value, 0}; }

Point heading_of(double angle_deg) {
  return {std::cos(angle_deg * radians_per_degree), std::sin(angle_deg * radians_per_degree), 0};
}

bool has_other_physical_pixels(const HeaderCards& header) {
  const auto differs = [&](const char* key, double plain) {
    return header.number(key).value_or(plain) != plain;
  };
  return differs("LTV1", 0) || differs("LTV2", 0) || differs("LTM1_1", 1) || differs("LTM2_2", 1) ||
         differs("LTM1_2", 0) || differs("LTM2_1", 0);
}

/// Fills an ellipse or a box, which is first enlarged about its centre.
PixelRuns flat_runs(RegionShape::Kind kind, const PixelAxes& axes, HalfAxes scale, const Box& box,
                    Allowance& rows) {
  const PixelAxes sized{axes.centre, scale.along * axes.along, scale.across * axes.across};
  if (kind == RegionShape::Kind::ellipse) return ellipse_runs(sized, box, rows);
  return polygon_runs({sized.at(-1, -1), sized.at(1, -1), sized.at(1, 1), sized.at(-1, 1)}, box,
                      rows);
}

/// `fill` gives the pixels of the shape at some size.
template <class Fill>
PixelRuns around_the_hole(const RegionShape& shape, Fill fill) {
  const PixelRuns outer = fill(shape.outer);
  return shape.hole.along > 0 && shape.hole.across > 0 ? without(outer, fill(shape.hole)) : outer;
}

}  // namespace

RegionProjection::RegionProjection(const Region& region, const RegionTarget& target)
    : target_(target), wcs_(*target.cube.wcs) {
  for (const std::string& warning : region.warnings) target.warn(warning);
  // CARTA calls the image's own pixels physical, so it is not known which ones are meant.
  if (region.physical_pixels && target.cube.file_header &&
      has_other_physical_pixels(*target.cube.file_header))
    throw region.physical_pixels->error(fmt::format(
        "the LTV and LTM cards of {} set its physical pixels apart from its own; save the region "
        "in image pixels or in a sky frame",
        target.cube.name));
}

FrameChange RegionProjection::frame_change(const RegionShape& shape, bool is_backward) {
  if (!wcs_.has_sky())
    throw shape.place.error(
        fmt::format("{} has no sky coordinates; give the shape in pixels", target_.cube.name));
  const std::optional<SkyFrame> named = shape.frame ? shape.frame : target_.frame;
  if (!named) return {};
  const std::optional<SkyFrame> own = wcs_.known_frame();
  if (!own)
    throw shape.place.error(
        fmt::format("positions cannot be converted to the frame of {}, which is {}; give pixels",
                    target_.cube.name, wcs_.frame_text()));
  constexpr double tie_arcsec = 0.04;
  const double tie_pixels = tie_arcsec / 3600 / std::sqrt(wcs_.pixel_square_deg());
  if (named->is_icrs() && own->is_icrs() && named != own && tie_pixels > 0.1 &&
      !std::exchange(has_warned_of_tie_, true))
    target_.warn(fmt::format(
        "FK5 J2000 and ICRS are taken to be the same, which may move a shape by up to {:.2g} "
        "pixels; save the region in the cube's frame, {}",
        tie_pixels, own->system_name()));
  return is_backward ? FrameChange(*own, *named) : FrameChange(*named, *own);
}

SkyPosition RegionProjection::position_in(const RegionShape& shape, const RegionPoint& point) {
  const std::optional<SkyFrame> named = shape.frame ? shape.frame : target_.frame;
  const bool has_hours = named ? named->is_equatorial() : wcs_.is_equatorial();
  if (point.x.unit == RegionValue::Unit::hour && !has_hours)
    throw shape.place.error(fmt::format(
        "only a right ascension is in hours, and the position is taken in the frame {}; name its "
        "frame",
        named ? named->text() : wcs_.frame_text()));
  if (!named && !std::exchange(has_warned_of_frame_, true) &&
      !is_modern_equatorial(wcs_.frame_text()))
    target_.warn(shape.place.remark(fmt::format(
        "no frame is named, so positions are taken in the cube's own, {}", wcs_.frame_text())));
  const bool in_hours = has_hours && point.x.unit != RegionValue::Unit::degree;
  const double longitude = point.x.value * (in_hours ? 15 : 1);
  if (std::abs(longitude) > 360)
    throw shape.place.error(fmt::format("{:g} degrees cannot be a longitude", longitude));
  return {longitude, point.y.value};
}

std::optional<Point> RegionProjection::pixel_toward(Point direction) const {
  const std::optional<PixelPosition> pixel = wcs_.pixel_at(position_of(direction));
  if (!pixel || std::hypot(pixel->x, pixel->y) > 1e12) return std::nullopt;
  return Point{pixel->x, pixel->y, 0};
}

SkyPosition RegionProjection::sky_under(const RegionShape& shape, Point pixel) const {
  const std::optional<SkyPosition> position = wcs_.sky_at({pixel.x, pixel.y});
  if (!position)
    throw shape.place.error("the centre is off the projection of " + target_.cube.name);
  return *position;
}

/// An edge across the seam of a projection would otherwise run the long way, over the whole image.
void RegionProjection::require_unbroken(const RegionShape& shape, Point from, Point to,
                                        double arc_rad) const {
  const Point middle = 0.5 * (from + to);
  const auto half_deg = wcs_.separation_deg({from.x, from.y}, {middle.x, middle.y});
  if (half_deg && *half_deg <= arc_rad / radians_per_degree + 1e-6) return;
  throw shape.place.error(fmt::format(
      "an edge crosses the border of the projection of {}; draw a shape on each side of it",
      target_.cube.name));
}

std::vector<Point> RegionProjection::vertices_of(const RegionShape& shape) {
  const bool is_on_sky = !shape.points.front().x.is_pixel();
  const FrameChange change = is_on_sky ? frame_change(shape) : FrameChange();
  std::vector<Point> vertices;
  std::vector<Point> directions;
  for (const RegionPoint& point : shape.points) {
    if (point.x.is_pixel() == is_on_sky)
      throw shape.place.error("give all the vertices in pixels, or all on the sky");
    if (is_on_sky) directions.push_back(direction_of(change(position_in(shape, point))));
    const auto vertex = is_on_sky ? pixel_toward(directions.back()) : pixel_point(point);
    if (!vertex) throw shape.place.error("a vertex is off the projection of " + target_.cube.name);
    vertices.push_back(*vertex);
  }
  const std::size_t first = shape.kind == RegionShape::Kind::path ? 1 : 0;
  for (std::size_t to = first; to < directions.size(); ++to) {
    const std::size_t from = (to == 0 ? directions.size() : to) - 1;
    require_unbroken(shape, vertices[from], vertices[to],
                     angle_between(directions[from], directions[to]));
  }
  return vertices;
}

SkyTiles& RegionProjection::tiles() {
  if (!tiles_) tiles_.emplace(wcs_, target_.box);
  return *tiles_;
}

bool RegionProjection::is_far_away(const RegionShape& polygon) {
  if (std::ranges::any_of(polygon.points, [](const auto& point) { return point.x.is_pixel(); }))
    return false;
  const FrameChange change = frame_change(polygon);
  SkyCap cap{direction_of(change(position_in(polygon, polygon.points.front())))};
  for (const RegionPoint& point : polygon.points) {
    const Point vertex = direction_of(change(position_in(polygon, point)));
    cap.radius_rad = greater(cap.radius_rad, 2 * angle_between(cap.centre, vertex));
  }
  return !tiles().may_meet(cap);
}

SkyAxes RegionProjection::sky_axes_of(const RegionShape& shape) {
  const FrameChange change = frame_change(shape);
  const RegionPoint& centre = shape.points.front();
  const SkyAxes axes = SkyAxes::turned(
      centre.x.is_pixel() ? frame_change(shape, true)(sky_under(shape, pixel_point(centre)))
                          : position_in(shape, centre),
      shape.angle_deg, change);
  const std::optional<Point> pixel =
      shape.is_turned_on_sky ? std::nullopt : pixel_toward(axes.centre);
  if (!pixel) return axes;
  return SkyAxes::toward(axes.centre,
                         direction_of(sky_under(shape, *pixel + heading_of(shape.angle_deg))));
}

std::optional<PixelAxes> RegionProjection::unit_axes_of(const RegionShape& shape) {
  Point centre = pixel_point(shape.points.front());
  Point along = heading_of(shape.angle_deg);
  if (shape.is_turned_on_sky || !shape.points.front().x.is_pixel()) {
    const SkyAxes axes = sky_axes_of(shape);
    const std::optional<Point> here = pixel_toward(axes.centre);
    const std::optional<Point> ahead =
        pixel_toward(axes.offset_by(std::sqrt(wcs_.pixel_square_deg()) / 100, 0));
    if (!here || !ahead) return std::nullopt;
    centre = *here;
    if (shape.is_turned_on_sky)
      along = heading_of(std::atan2(ahead->y - here->y, ahead->x - here->x) / radians_per_degree);
  }
  return PixelAxes{centre, along, {-along.y, along.x, 0}};
}

/// A shape is filled as if the projection were flat, and only the pixels that its bending leaves in
/// doubt are looked up. The tiles take a shape that is bent far, or cut.
PixelRuns RegionProjection::runs_on_sky(RegionShape::Kind kind, const SkyAxes& axes, HalfAxes half,
                                        Allowance& rows) {
  const auto pixel = [&](double first, double second) {
    return pixel_toward(axes.offset_by(first * half.along, second * half.across))
        .value_or(Point{std::nan(""), 0, 0});
  };
  const auto length = [](Point step) { return std::hypot(step.x, step.y); };
  const PixelAxes flat{pixel(0, 0), 0.5 * (pixel(1, 0) - pixel(-1, 0)),
                       0.5 * (pixel(0, 1) - pixel(0, -1))};
  // A larger shape could seem flat by wrapping around the sky.
  bool is_nearly_flat = std::hypot(half.along, half.across) < 10;
  double bend_pixels = 0;
  for (const auto& [first, second] :
       {std::pair{1, 0}, {0, 1}, {1, 1}, {1, -1}, {-1, 1}, {-1, -1}}) {
    const double bend = length(pixel(first, second) - flat.at(first, second));
    is_nearly_flat = is_nearly_flat && bend <= 2;
    if (is_nearly_flat) bend_pixels = greater(bend_pixels, bend);
  }
  if (is_nearly_flat && bend_pixels <= 1e-3)
    return flat_runs(kind, flat, {1, 1}, target_.box, rows);

  const SkyShape shape =
      (kind == RegionShape::Kind::box ? sky_box : sky_ellipse)(axes, half.along, half.across);
  const double narrowest = std::abs(cross(flat.along, flat.across).z) /
                           std::hypot(length(flat.along), length(flat.across));
  const double doubt = 2 * bend_pixels / narrowest;
  if (is_nearly_flat && doubt < 0.5) {
    Allowance again = rows;
    const PixelRuns most = flat_runs(kind, flat, {1 + doubt, 1 + doubt}, target_.box, rows);
    PixelRuns runs = flat_runs(kind, flat, {1 - doubt, 1 - doubt}, target_.box, again);
    std::ranges::copy(tiles().runs_in(shape, without(most, runs)), std::back_inserter(runs));
    return united(std::move(runs));
  }
  PixelRuns runs = tiles().runs_in(shape);
  rows.spend(std::ssize(runs));
  return runs;
}

PixelRuns RegionProjection::pixels_of(const RegionShape& shape, Allowance& rows) {
  if (shape.kind == RegionShape::Kind::polygon)
    return is_far_away(shape) ? PixelRuns() : polygon_runs(vertices_of(shape), target_.box, rows);
  if (shape.is_sized_in_pixels) {
    const std::optional<PixelAxes> unit = unit_axes_of(shape);
    if (!unit) return {};
    return around_the_hole(shape, [&](HalfAxes half) {
      return flat_runs(shape.kind, *unit, half, target_.box, rows);
    });
  }
  const SkyAxes axes = sky_axes_of(shape);
  const double reach_deg = std::hypot(shape.outer.along, shape.outer.across);
  if (!tiles().may_meet({axes.centre, reach_deg * radians_per_degree})) return {};
  return around_the_hole(shape,
                         [&](HalfAxes half) { return runs_on_sky(shape.kind, axes, half, rows); });
}

}  // namespace teravox
