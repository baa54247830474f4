// The members of Coordinates that turn lengths into voxels, and keep positions inside a box.

#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "common/astro/spectral.hpp"
#include "common/geometry/camera.hpp"
#include "server/cubes/coordinates.hpp"
#include "server/cubes/spectral_axis.hpp"

namespace teravox {
namespace {

using wire::Quantity;

/// A world coordinate that was printed from a whole number of voxels must give that number.
double snapped(double voxels) {
  return std::abs(voxels - std::round(voxels)) < 1e-6 ? std::round(voxels) : voxels;
}

double positive(const Quantity& length, const char* field) {
  if (length.value() > 0 && std::isfinite(length.value())) return length.value();
  throw field_error(field, " must be more than 0", Fault::usage);
}

bool lies_in(Range range, double place) {
  return place >= static_cast<double>(range.begin) - 0.5 &&
         place <= static_cast<double>(range.end) - 0.5;
}

}  // namespace

Point Coordinates::point_in(const Box& box, const wire::Position& position, int count,
                            const char* field) const {
  Point place = point(position, count, field);
  for (int axis = 0; axis < count; ++axis)
    place[axis] = within(box, axis, place[axis], position.coordinates(axis), field,
                         axis == z_axis ? "" : degrees_hint(position, field));
  if (count == 2) place.z = static_cast<double>(box.begin.z);
  return place;
}

Index Coordinates::plane_in(const Box& box, int axis, const Quantity& place,
                            const char* field) const {
  double voxel = place.value();
  if (place.unit() == Quantity::VOXEL) {
    if (voxel != std::floor(voxel))
      throw field_error(field, fmt::format(": {} is not a whole number", voxel), Fault::usage);
  } else if (axis == z_axis) {
    voxel = channel(place, field);
  } else {
    require_unrotated(field);
    // The other sky coordinate is that of the box's middle.
    const SkyPosition middle =
        sky(field).sky_at({middle_of(box).x, middle_of(box).y}).value_or(SkyPosition{});
    wire::Position position;
    for (const double angle : {middle.longitude_deg, middle.latitude_deg}) {
      Quantity& coordinate = *position.add_coordinates();
      coordinate.set_unit(Quantity::DEGREE);
      coordinate.set_value(angle);
    }
    *position.mutable_coordinates((axis == x_axis) == sky(field).longitude_is_x() ? 0 : 1) = place;
    voxel = point(position, 2, field)[axis];
  }
  return nearest_voxel(box.along(axis), within(box, axis, voxel, place, field));
}

double Coordinates::within(const Box& box, int axis, double place, const Quantity& typed,
                           const char* field, const std::string& hint) const {
  const Range range = box.along(axis);
  if (lies_in(range, place)) return snapped(place);
  const std::string whole = (box == cube_.box ? "" : "the --box of ") + cube_.name;
  if (typed.unit() != Quantity::VOXEL) {
    throw field_error(field, fmt::format(": the place is outside {}, which spans {}; it lies at {} "
                                         "= {:.6g}, and {} runs from {} to {}",
                                         whole, span_text(box, axis, typed, field), "xyz"[axis],
                                         place, "xyz"[axis], range.begin, range.end - 1));
  }
  throw field_error(
      field, fmt::format(": {} = {:.6g} is outside {}; give {} from {} to {}{}", "xyz"[axis], place,
                         whole, "xyz"[axis], range.begin, range.end - 1,
                         hint.empty() ? " (`teravox info` shows the world coordinates)" : hint));
}

SkyMetric Coordinates::metric_at(Point place, const Quantity& length, const char* field) const {
  if (length.unit() == Quantity::VOXEL) return {};
  if (length.unit() != Quantity::DEGREE && length.unit() != Quantity::SEXAGESIMAL) {
    throw field_error(field, ": a length on the sky is in pixels or an angle, such as 30arcsec",
                      Fault::usage);
  }
  const auto separation = [&](double x, double y) {
    const auto angle = sky(field).separation_deg({place.x - x / 2, place.y - y / 2},
                                                 {place.x + x / 2, place.y + y / 2});
    if (!angle)
      throw field_error(
          field, fmt::format(": the place is off the projection of {}; give the length in pixels",
                             cube_.name));
    return *angle * *angle;
  };
  return {separation(1, 0), (separation(1, 1) - separation(1, -1)) / 4, separation(0, 1)};
}

double Coordinates::length_along(int axis, const Quantity& length, const char* field) const {
  const double size = positive(length, field);
  if (length.unit() == Quantity::VOXEL) return size;
  const Point middle = middle_of(cube_.box);
  if (axis != z_axis)
    return snapped(
        size /
        metric_at(middle, length, field).length(axis == x_axis ? 1 : 0, axis == y_axis ? 1 : 0));
  return snapped(
      size / SpectralAxis(job_, cube_, type_of(length, field)).width(static_cast<Index>(middle.z)));
}

Index nearest_voxel(Range range, double place) {
  return clamped(static_cast<Index>(std::floor(place + 0.5)), range.begin, range.end - 1);
}

}  // namespace teravox
