// The three ways to say where the path of a position-velocity diagram runs.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "server/analysis/pv_path.hpp"
#include "server/analysis/samples.hpp"
#include "server/cubes/coordinates.hpp"
#include "server/cubes/regions.hpp"

namespace teravox {
namespace {

std::vector<Point> vertices_of_line(const Region& region, const RegionTarget& target) {
  const RegionShape* path = nullptr;
  for (const RegionShape& shape : region.shapes) {
    if (shape.kind != RegionShape::Kind::path) continue;
    if (path != nullptr)
      throw shape.place.error("this is a second line; give one line, or join them as a polyline");
    path = &shape;
  }
  if (path == nullptr) throw Error("there is no line or polyline to lay the path along");
  if (region.shapes.size() > 1) target.warn("the shapes that are not lines are ignored");
  if (path->planes.range) target.warn("the line's range is ignored; choose channels with --box");
  std::vector<Point> vertices = RegionProjection(region, target).vertices_of(*path);
  vertices.erase(std::ranges::unique(vertices).begin(), vertices.end());
  if (vertices.size() < 2) throw path->place.error("the line has no length");
  return vertices;
}

double slit_angle_deg(const wire::Quantity& angle) {
  using wire::Quantity;
  if (std::isfinite(angle.value()) &&
      (angle.unit() == Quantity::VOXEL || angle.unit() == Quantity::DEGREE ||
       angle.unit() == Quantity::SEXAGESIMAL))
    return std::fmod(angle.value(), 360);
  throw field_error("angle", " must be an angle, such as 30deg", Fault::usage);
}

/// A slit is a great circle. Its legs are so short that each is as good as straight.
std::vector<Point> slit_on_sky(const Coordinates& coordinates, const CubeMetadata& cube,
                               Point centre, double angle_deg, const wire::Quantity& length) {
  const Wcs& wcs = *cube.wcs;
  const auto off_projection = [&](const char* field) {
    return field_error(field, ": the path leaves the projection of " + cube.name);
  };
  const std::optional<SkyPosition> middle = wcs.sky_at({centre.x, centre.y});
  if (!middle) throw off_projection("center");
  const SkyAxes axes = SkyAxes::turned(coordinates.frame_change("angle", true)(*middle),
                                       90 + angle_deg, coordinates.frame_change("angle"));
  const auto pixel_at = [&](double offset_deg) {
    const auto pixel = wcs.pixel_at(position_of(axes.offset_by(offset_deg, 0)));
    if (!pixel) throw off_projection("length");
    return Point{pixel->x, pixel->y, 0};
  };
  double length_deg = length.value();
  if (length.unit() == wire::Quantity::VOXEL) {
    const double step_deg = std::sqrt(wcs.pixel_square_deg()) / 10;
    const Point step = pixel_at(step_deg / 2) - pixel_at(-step_deg / 2);
    length_deg *= step_deg / std::hypot(step.x, step.y);
  }
  if (std::isnan(length_deg) || length_deg > 360) throw off_projection("length");
  constexpr int legs_each_way = 128;
  std::vector<Point> vertices;
  for (int leg = -legs_each_way; leg <= legs_each_way; ++leg) {
    vertices.push_back(pixel_at(length_deg * leg / (2 * legs_each_way)));
    if (leg == -legs_each_way) continue;
    // At a seam of the projection, a leg would run the long way, over the whole image.
    const Point last = vertices.back();
    const Point halfway = 0.5 * (last + vertices[vertices.size() - 2]);
    if (wcs.separation_deg({halfway.x, halfway.y}, {last.x, last.y}).value_or(360) >
        length_deg / legs_each_way + 1e-9)
      throw off_projection("length");
  }
  return vertices;
}

std::vector<Point> vertices_of_slit(Job& job, const RequestedCube& requested,
                                    const wire::PvRequest::Slit& slit) {
  const Coordinates coordinates(job, requested.metadata);
  const Point centre = coordinates.point_in(requested.box, slit.center(), 2, "center");
  const double angle_deg = slit_angle_deg(slit.angle());
  // This also refuses a length of the wrong kind, and an angle on a cube without a sky.
  const double pixels =
      slit.length().value() / coordinates.metric_at(centre, slit.length(), "length").length(1, 0);
  if (std::isnan(pixels) || pixels < 1e-3 || pixels > most_line_samples)
    throw field_error("length", fmt::format(" must be from 0.001 to {} pixels", most_line_samples),
                      Fault::usage);
  if (requested.metadata.wcs->has_sky())
    return slit_on_sky(coordinates, requested.metadata, centre, angle_deg, slit.length());
  job.warn(requested.metadata.name +
           " has no sky coordinates, so north is taken to be +y and east to be -x");
  const double angle = angle_deg * radians_per_degree;
  const Point half = pixels / 2 * Point{-std::sin(angle), std::cos(angle), 0};
  return {centre - half, centre + half};
}

}  // namespace

std::vector<Point> pv_vertices(Job& job, const RequestedCube& requested,
                               const wire::PvRequest& request) {
  const bool has_ends = request.has_start() || request.has_end();
  if (std::ranges::count(std::array{has_ends, request.has_slit(), !request.region().empty()},
                         true) != 1)
    throw Error(
        "lay the path in one way: by --from and --to, by --center, --angle and --length, or by "
        "--region",
        Fault::usage);
  if (request.has_slit()) return vertices_of_slit(job, requested, request.slit());
  std::vector<Point> vertices;
  if (!has_ends) {
    with_region(job, requested, request.region(),
                [&](const Region& region, const RegionTarget& target) {
                  vertices = vertices_of_line(region, target);
                });
    return vertices;
  }
  const Coordinates coordinates(job, requested.metadata);
  vertices = {coordinates.point_in(requested.box, request.start(), 2, "from"),
              coordinates.point_in(requested.box, request.end(), 2, "to")};
  if (vertices[0] == vertices[1])
    throw Error("--from and --to are the same place; give two, or use `teravox spectrum --at`");
  return vertices;
}

}  // namespace teravox
