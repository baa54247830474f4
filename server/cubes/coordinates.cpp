#include "server/cubes/coordinates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/astro/sky_frames.hpp"
#include "common/astro/spectral.hpp"
#include "common/astro/units.hpp"
#include "common/geometry/camera.hpp"

namespace teravox {
namespace {

using wire::Quantity;

constexpr double far_away = 1e15;
/// A bound that was printed from a voxel's centre must take that voxel.
constexpr double rounding_slack = 1e-6;

bool is_world(const Quantity& quantity) { return quantity.unit() != Quantity::VOXEL; }
bool is_world(const wire::Bounds& bounds) {
  return is_world(bounds.low()) || is_world(bounds.high());
}

double finite(const Quantity& quantity, const char* field) {
  if (!std::isfinite(quantity.value()))
    throw field_error(field, ": a coordinate is not a finite number");
  return quantity.value();
}

Index voxel_bound(const Quantity& bound, const char* field = "box") {
  const double value = finite(bound, field);
  if (value < 0 || value != std::floor(value)) {
    throw field_error(field,
                      fmt::format(": {} is not a voxel; bounds are whole numbers from 0", value),
                      Fault::usage);
  }
  return static_cast<Index>(std::min(value, far_away));
}

/// An end that the bounds leave open is that of `all`.
Range voxel_range(const wire::Bounds& bounds, Range all, const char* field) {
  return {bounds.has_low() ? voxel_bound(bounds.low(), field) : all.begin,
          bounds.has_high() ? voxel_bound(bounds.high(), field) : all.end};
}

void require_units_alike(const wire::Bounds& bounds, const char* field) {
  if (bounds.has_low() && bounds.has_high() && is_world(bounds.low()) != is_world(bounds.high()))
    throw field_error(field, ": give both bounds of an axis a unit, or neither", Fault::usage);
}

Range voxels_between(double low, double high) {
  return {
      static_cast<Index>(std::ceil(std::clamp(low - rounding_slack, -far_away, far_away))),
      static_cast<Index>(std::floor(std::clamp(high + rounding_slack, -far_away, far_away))) + 1};
}

}  // namespace

void warn_of_coordinates(Job& job, const CubeMetadata& cube) {
  for (const std::string& warning : cube.coordinate_warnings) job.warn(warning);
  for (const std::string& warning : cube.beams.warnings) job.warn(warning);
  const std::optional<Unit> unit = parse_unit(cube.unit);
  if (!unit && !cube.unit.empty())
    job.warn("the unit '" + cube.unit +
             "' is not understood, so it is passed on as it is; --unit overrides it");
  if (unit && !unit->assumption.empty())
    job.warn(
        fmt::format("in the unit '{}', {}; --unit overrides that", cube.unit, unit->assumption));
}

void warn_of_regridding(Job& job, const CubeMetadata& cube) {
  warn_of_coordinates(job, cube);
  if (cube.wcs->is_distorted())
    job.warn(
        "the sky's distortion terms do not carry over to this file's pixels, so do not rely on its "
        "sky coordinates");
}

FrameChange Coordinates::frame_change(const char* field, bool is_backward) const {
  if (!job_.typed_frame) return {};
  const std::optional<SkyFrame> own = sky(field).known_frame();
  if (!own)
    throw field_error(
        "sky_frame", fmt::format(": positions cannot be converted to the frame of {}, which is {}; "
                                 "leave the option out, and give the cube's own",
                                 cube_.name, sky(field).frame_text()));
  return is_backward ? FrameChange(*own, *job_.typed_frame) : FrameChange(*job_.typed_frame, *own);
}

bool Coordinates::takes_right_ascension(const char* field) const {
  return job_.typed_frame ? job_.typed_frame->is_equatorial() : sky(field).is_equatorial();
}

void Coordinates::require_unrotated(const char* field) const {
  if (!frame_change(field).changes_nothing())
    throw field_error(
        field,
        fmt::format(": one coordinate in another --sky-frame does not fix a pixel axis of {}; "
                    "give voxels, or the cube's own coordinates",
                    cube_.name));
  const SkyPosition step = sky(field).pixel_steps()[sky(field).longitude_is_x() ? x_axis : y_axis];
  if (std::abs(step.latitude_deg) < std::abs(step.longitude_deg)) return;
  throw field_error(
      field,
      fmt::format(": the sky is turned by 45 degrees or more in {}, so one sky coordinate does "
                  "not fix a pixel axis; give voxels",
                  cube_.name));
}

Point Coordinates::point(const wire::Position& position, int count, const char* field) const {
  const auto& given = position.coordinates();
  if (given.size() != count)
    throw field_error(field, fmt::format(" takes {}", count == 2 ? "x,y" : "x,y,z"), Fault::usage);
  if (is_world(given[0]) != is_world(given[1])) {
    throw field_error(field, ": give both sky coordinates in voxels or both as angles",
                      Fault::usage);
  }
  const auto z = [&] { return count == 3 ? channel(given[2], field) : 0; };
  if (!is_world(given[0])) {
    if (const std::string hint = degrees_hint(position, field); !hint.empty())
      job_.warn(fmt::format("{}: the numbers are taken as voxels{}", flag_of(field), hint));
    return {finite(given[0], field), finite(given[1], field), z()};
  }
  const SkyPosition place{degrees(given[0], true, field), degrees(given[1], false, field)};
  const auto pixel = sky(field).pixel_at(frame_change(field)(place));
  if (!pixel) {
    throw field_error(
        field, fmt::format(": the position is off the projection of {}, which spans {}", cube_.name,
                           span_text(cube_.box, x_axis, given[0], field)));
  }
  return {pixel->x, pixel->y, z()};
}

double Coordinates::channel(const Quantity& spectral, const char* field) const {
  if (!is_world(spectral)) return finite(spectral, field);
  const Wcs& wcs = *cube_.wcs;
  const std::string type = type_of(spectral, field);
  const auto channel = wcs.channel_at(convert_spectral(
      finite(spectral, field), type, wcs.spectral_type(), wcs.rest_frequency_hz()));
  if (!channel)
    throw field_error(
        field, fmt::format(": the value is off the spectral axis of {}, which spans {}", cube_.name,
                           span_text(cube_.box, z_axis, spectral, field)));
  return *channel;
}

Box Coordinates::box(const wire::CubeRef& reference) const {
  if (reference.box().empty()) return cube_.box;
  if (reference.box_size() != 3) throw field_error("box", " takes x0:x1,y0:y1,z0:z1", Fault::usage);
  Box box = cube_.box;
  bool overhangs = false;
  for (const int axis : memory_order) {
    const wire::Bounds& bounds = reference.box(axis);
    Range range = box.along(axis);
    if (is_world(bounds)) {
      require_units_alike(bounds, "box");
      const auto [low, high] =
          axis == z_axis ? channel_interval(bounds, "box") : sky_interval(reference, axis);
      range = voxels_between(low, high);
    } else {
      range = voxel_range(bounds, range, "box");
      overhangs = overhangs || overlap(range, box.along(axis)) != range;
    }
    box = box.with(axis, overlap(range, box.along(axis)));
    if (box.empty() && is_world(bounds)) {
      throw field_error(
          "box",
          fmt::format(
              " has no voxel of {} along {}; the cube spans {}", cube_.name, "xyz"[axis],
              span_text(cube_.box, axis, bounds.has_low() ? bounds.low() : bounds.high(), "box")));
    }
    if (box.empty()) {
      throw field_error(
          "box",
          fmt::format(
              " has no voxel of {} along {}; the cube spans {}, and a range leaves out its end",
              cube_.name, "xyz"[axis], box_text(cube_.box)));
    }
  }
  if (overhangs)
    job_.warn(fmt::format("--box reaches beyond the cube, and is cut to {}", box_text(box)));
  return box;
}

Range Coordinates::channels(const wire::Bounds& bounds, const char* field) const {
  if (!is_world(bounds)) return voxel_range(bounds, cube_.box.along(z_axis), field);
  require_units_alike(bounds, field);
  const auto [low, high] = channel_interval(bounds, field);
  return voxels_between(low, high);
}

const Wcs& Coordinates::sky(const char* field) const {
  if (!cube_.wcs->has_sky())
    throw field_error(field, fmt::format(": {} has no sky coordinates; give voxels", cube_.name));
  return *cube_.wcs;
}

double Coordinates::degrees(const Quantity& angle, bool is_longitude, const char* field) const {
  const bool has_hours = angle.unit() == Quantity::HOUR;
  if (angle.unit() != Quantity::DEGREE && angle.unit() != Quantity::SEXAGESIMAL && !has_hours) {
    throw field_error(field, ": a sky coordinate must be an angle, such as 187.5deg or 12:30:00",
                      Fault::usage);
  }
  const bool is_written_out = angle.unit() != Quantity::DEGREE;
  const bool in_hours = is_written_out && is_longitude && takes_right_ascension(field);
  const std::string frame = job_.typed_frame ? job_.typed_frame->text() : sky(field).frame_text();
  if (has_hours && !in_hours)
    throw field_error(
        field,
        fmt::format(": only a right ascension is in hours, and positions in {} are taken in the "
                    "frame {}; give the longitude first, or name another frame with --sky-frame",
                    cube_.name, frame));
  // Such a position has most likely been copied from a modern catalogue.
  if (is_written_out && is_longitude && !job_.typed_frame && !is_modern_equatorial(frame))
    job_.warn(fmt::format(
        "{}: the position is taken in the cube's own frame, {}; --sky-frame names another",
        flag_of(field), frame));
  const double value = finite(angle, field) * (in_hours ? 15 : 1);
  if (std::abs(value) > (is_longitude ? 360 : 90)) {
    throw field_error(field, fmt::format(": {:g} degrees cannot be a {}; the longitude comes first",
                                         value, is_longitude ? "longitude" : "latitude"));
  }
  return value;
}

std::string Coordinates::type_of(const Quantity& spectral, const char* field) const {
  warn_of_coordinates(job_, cube_);
  std::string native = cube_.wcs->channel_type();
  if (native.empty()) {
    throw field_error(field,
                      fmt::format(": {} has no usable spectral axis; give a channel", cube_.name));
  }
  if (spectral.unit() == Quantity::AXIS_SI) return native;
  if (spectral.unit() == Quantity::HERTZ) return "FREQ";
  if (spectral.unit() == Quantity::METRE)
    return native == "AWAV" && spectral_type_ != "WAVE" ? "AWAV" : "WAVE";
  if (spectral.unit() != Quantity::METRE_PER_SECOND) {
    throw field_error(
        field, ": a spectral value must be a frequency, velocity or wavelength, such as 1200km/s",
        Fault::usage);
  }
  for (const std::string& type : {spectral_type_, native}) {
    if (type.starts_with('V')) return type;
  }
  std::string usual = usual_velocity_type(native);
  job_.warn(fmt::format("{}: the velocity is taken as {}", flag_of(field),
                        usual == "VOPT" ? "optical" : "radio"));
  return usual;
}

Coordinates::Interval Coordinates::channel_interval(const wire::Bounds& bounds,
                                                    const char* field) const {
  const double first = channel(bounds.has_low() ? bounds.low() : bounds.high(), field);
  if (bounds.has_low() && bounds.has_high()) {
    const double second = channel(bounds.high(), field);
    return {std::min(first, second), std::max(first, second)};
  }
  // An open end goes on toward higher or lower world values, whichever way the channels run.
  const Wcs& wcs = *cube_.wcs;
  const std::string type = type_of(bounds.has_low() ? bounds.low() : bounds.high(), field);
  const auto value_at = [&](double channel) {
    return convert_spectral(wcs.spectral_at(channel).value_or(0), wcs.spectral_type(), type,
                            wcs.rest_frequency_hz());
  };
  const bool rises = value_at(0.25) > value_at(0);
  return rises == bounds.has_low() ? Interval{first, far_away} : Interval{-far_away, first};
}

/// The pixels that the outline of the box on the sky reaches. Where the other sky axis is bounded
/// in voxels, the outline is a line through the middle of those.
Coordinates::Interval Coordinates::sky_interval(const wire::CubeRef& reference, int axis) const {
  const Wcs& wcs = sky("box");
  Point middle = middle_of(cube_.box);
  for (const int other : {x_axis, y_axis}) {
    const wire::Bounds& bounds = reference.box(other);
    if (is_world(bounds)) continue;
    require_unrotated("box");
    const Range all = cube_.box.along(other);
    const Range range = overlap(all, {bounds.has_low() ? voxel_bound(bounds.low()) : 0,
                                      bounds.has_high() ? voxel_bound(bounds.high()) : all.end});
    middle[other] = static_cast<double>(range.begin + range.end - 1) / 2;
  }
  const FrameChange to_cube = frame_change("box");
  const SkyPosition centre =
      frame_change("box", true)(wcs.sky_at({middle.x, middle.y}).value_or(SkyPosition{}));

  const auto world_interval = [&](bool is_longitude) {
    const wire::Bounds& bounds =
        reference.box(is_longitude == wcs.longitude_is_x() ? x_axis : y_axis);
    const double fallback = is_longitude ? centre.longitude_deg : centre.latitude_deg;
    if (!is_world(bounds)) return Interval{fallback, fallback};
    if (!bounds.has_low() || !bounds.has_high())
      throw field_error("box", ": a range on the sky needs both its ends", Fault::usage);
    const double low = degrees(bounds.low(), is_longitude, "box");
    const double high = degrees(bounds.high(), is_longitude, "box");
    if (!is_longitude) return Interval{low, high};
    // Of the two arcs between the longitudes, take the short one, unless the cube is a long strip.
    const double arc = std::remainder(high - low, 360);
    const bool long_way =
        std::abs(high - low) > 180 && std::abs(std::remainder(low + arc / 2 - fallback, 360)) > 90;
    return Interval{low, long_way ? high : low + arc};
  };
  const Interval longitudes = world_interval(true);
  const Interval latitudes = world_interval(false);

  Interval reach{far_away, -far_away};
  constexpr int steps = 16;
  for (int across = 0; across <= steps; ++across) {
    for (int up = 0; up <= steps; ++up) {
      const auto pixel =
          wcs.pixel_at(to_cube({std::lerp(longitudes.low, longitudes.high, across / double{steps}),
                                std::lerp(latitudes.low, latitudes.high, up / double{steps})}));
      if (!pixel) continue;
      const double place = axis == x_axis ? pixel->x : pixel->y;
      reach = {std::min(reach.low, place), std::max(reach.high, place)};
    }
  }
  return reach;
}

}  // namespace teravox
