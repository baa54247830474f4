// The members of Coordinates that word a message in the units that a person typed.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/astro/angles.hpp"
#include "common/astro/spectral.hpp"
#include "common/astro/units.hpp"
#include "common/base/text.hpp"
#include "common/geometry/camera.hpp"
#include "server/cubes/coordinates.hpp"
#include "server/cubes/spectral_axis.hpp"

namespace teravox {
namespace {

/// Writes a value in the unit of `like`, if that was typed with one, and otherwise in `base`.
std::string in_unit_of(const wire::Quantity& like, double value, const std::string& base,
                       int digits) {
  const std::optional<NumberWithUnit> typed = split_unit(like.text());
  const std::optional<double> size = typed ? unit_size(typed->unit, base) : std::nullopt;
  return fmt::format("{:.{}g}{}", value / size.value_or(1), digits,
                     size ? printable(typed->unit) : base);
}

}  // namespace

std::string Coordinates::span_text(const Box& box, int axis, const wire::Quantity& like,
                                   const char* field) const {
  if (axis == z_axis) {
    const SpectralAxis spectral(job_, cube_, type_of(like, field));
    const auto end = [&](Index z) {
      return in_unit_of(like, spectral.at(static_cast<double>(z)), spectral.frame().unit(), 8);
    };
    return end(box.begin.z) + " to " + end(box.end.z - 1);
  }
  const FrameChange to_typed = frame_change(field, true);
  const Point middle = middle_of(box);
  const double centre =
      to_typed(sky(field).sky_at({middle.x, middle.y}).value_or(SkyPosition{})).longitude_deg;
  SkyPosition least{720, 90};
  SkyPosition most{-720, -90};
  constexpr int steps = 8;
  for (int index = 0; index < (steps + 1) * (steps + 1); ++index) {
    const auto along = [&](int which, int step) {
      return std::lerp(to_point(box.begin)[which], to_point(box.end)[which] - 1,
                       step / double{steps});
    };
    const auto place =
        sky(field).sky_at({along(x_axis, index % (steps + 1)), along(y_axis, index / (steps + 1))});
    if (!place) continue;
    const SkyPosition typed = to_typed(*place);
    const double longitude = centre + std::remainder(typed.longitude_deg - centre, 360);
    least = {lesser(least.longitude_deg, longitude),
             lesser(least.latitude_deg, typed.latitude_deg)};
    most = {greater(most.longitude_deg, longitude), greater(most.latitude_deg, typed.latitude_deg)};
  }
  if (least.latitude_deg > most.latitude_deg) return "no part of the sky";
  const bool is_equatorial = takes_right_ascension(field);
  const auto angle = [&](double degrees, bool is_longitude) {
    if (is_longitude) degrees = std::fmod(degrees + 360, 360);
    if (like.unit() == wire::Quantity::DEGREE)
      return in_unit_of(like, std::round(degrees * 1e6) / 1e6, "deg", 9);
    return (degrees < 0 ? "-" : "") +
           sexagesimal_text(std::abs(degrees) / (is_longitude && is_equatorial ? 15 : 1), 1);
  };
  return fmt::format("{} {} to {} and {} {} to {}", is_equatorial ? "RA" : "longitude",
                     angle(least.longitude_deg, true), angle(most.longitude_deg, true),
                     is_equatorial ? "Dec" : "latitude", angle(least.latitude_deg, false),
                     angle(most.latitude_deg, false));
}

std::string Coordinates::length_text(int axis, double voxels, const wire::Quantity& like,
                                     const char* field) const {
  if (like.unit() == wire::Quantity::VOXEL)
    return fmt::format("{:g} {}{}", voxels, axis == z_axis ? "channel" : "pixel",
                       voxels == 1 ? "" : "s");
  wire::Quantity one = like;
  one.set_value(1);
  return in_unit_of(like, voxels / length_along(axis, one, field),
                    axis == z_axis ? spectral_unit(type_of(like, field)) : "deg", 4);
}

std::string Coordinates::degrees_hint(const wire::Position& position, const char* field) const {
  const auto is_bare = [&](int index) {
    return parse_decimal(position.coordinates(index).text()).has_value();
  };
  const SkyPosition place{position.coordinates(0).value(), position.coordinates(1).value()};
  if (!is_bare(0) || !is_bare(1) || !cube_.wcs->has_sky() || std::abs(place.longitude_deg) > 360 ||
      std::abs(place.latitude_deg) > 90 || (job_.typed_frame && !cube_.wcs->known_frame()))
    return "";
  const auto pixel = cube_.wcs->pixel_at(frame_change(field)(place));
  const auto is_inside = [&](int axis, double at) {
    return at >= to_point(cube_.box.begin)[axis] - 0.5 && at <= to_point(cube_.box.end)[axis] - 0.5;
  };
  if (!pixel || !is_inside(x_axis, pixel->x) || !is_inside(y_axis, pixel->y)) return "";
  return fmt::format("; if you meant degrees, write {0}deg,{1}deg, and if voxels, {0}pix,{1}pix",
                     place.longitude_deg, place.latitude_deg);
}

}  // namespace teravox
