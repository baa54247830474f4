#include "common/regions/planes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/astro/spectral.hpp"
#include "common/base/text.hpp"

namespace teravox {
namespace {

/// CASA writes the centres of a range's outer channels, and rounds them.
constexpr double channel_slack = 0.01;

void require_same_rest_frame(const RegionShape& shape, const RegionTarget& target) {
  const std::string& wanted = shape.planes.specsys;
  const std::string& own = target.cube.wcs->specsys();
  // CASA has no heliocentric frame, and calls that barycentric.
  if (wanted.empty() || wanted == own || (wanted == "BARYCENT" && own == "HELIOCEN")) return;
  if (own.empty())
    return target.warn(fmt::format("{} names no rest frame, so it is taken to be that of the range",
                                   target.cube.name));
  throw shape.place.error(
      fmt::format("the range is in the rest frame {}, and {} is in {}; rest frames are not "
                  "converted, so give the range in the cube's, or in channels",
                  wanted, target.cube.name, own));
}

/// Converts an end of the shape's range to the cube's own spectral type.
double on_cubes_axis(double value, const RegionShape& shape, const RegionTarget& target) {
  const Wcs& wcs = *target.cube.wcs;
  const std::string native = wcs.channel_type();
  const RegionPlanes& planes = shape.planes;
  std::string type = "FREQ";
  if (planes.range && planes.range->unit == RegionRange::Unit::metre_per_second) {
    type = planes.velocity_type;
    if (type.empty()) type = native.starts_with('V') ? native : usual_velocity_type(native);
    if (planes.velocity_type.empty() && type != native)
      target.warn(fmt::format("a range's velocities are taken as {}; veltype= names another kind",
                              type == "VOPT" ? "optical" : "radio"));
    if (planes.rest_frequency_hz)
      value =
          convert_spectral(value, std::exchange(type, "FREQ"), "FREQ", planes.rest_frequency_hz);
  }
  try {
    value = convert_spectral(
        value, type, native,
        wcs.rest_frequency_hz() ? wcs.rest_frequency_hz() : planes.rest_frequency_hz);
  } catch (const Error& error) {
    throw shape.place.error(error.what());
  }
  if (!std::isfinite(value)) throw shape.place.error("an end of the range is not physical");
  return value;
}

/// `value_at` gives the spectral value at any place along the channels, and is monotonic.
template <class ValueAt>
Range channels_between(double first, double last, Range all, ValueAt value_at) {
  const auto start = static_cast<double>(all.begin);
  const double sign = value_at(start + 0.25) < value_at(start - 0.25) ? -1 : 1;
  const double low = lesser(sign * first, sign * last);
  const double high = greater(sign * first, sign * last);
  // One value means the channel that holds it.
  const double slack = low == high ? 0.5 : channel_slack;
  const auto at = [&](Index z, double shift) {
    return sign * value_at(static_cast<double>(z) + shift);
  };
  const Index begin = first_where(all, [&](Index z) { return at(z, slack) >= low; });
  const Index end = first_where(all, [&](Index z) { return at(z, -slack) > high; });
  return {begin, low == high ? lesser(end, begin + 1) : end};
}

}  // namespace

Range channels_of(const RegionShape& shape, const RegionTarget& target) {
  const Range all = target.box.along(z_axis);
  if (!shape.planes.range) return all;
  const RegionRange& range = *shape.planes.range;
  const Wcs& wcs = *target.cube.wcs;
  const bool is_spectral = !wcs.channel_type().empty();
  if (!is_spectral && target.cube.grid.shape().z == 1) {
    target.warn(target.cube.name + " has no spectral axis, so ranges are ignored");
    return all;
  }
  if (range.unit == RegionRange::Unit::channel)
    return channels_between(range.first, range.last, all, std::identity());
  if (!is_spectral)
    throw shape.place.error(target.cube.name +
                            " has no usable spectral axis; give the range in channels, as in "
                            "range=[5chan, 9chan]");
  require_same_rest_frame(shape, target);
  return channels_between(on_cubes_axis(range.first, shape, target),
                          on_cubes_axis(range.last, shape, target), all, [&](double channel) {
                            // A table may end at the centre of its last channel.
                            const std::optional<double> value = wcs.spectral_at(channel);
                            return value ? *value
                                         : wcs.spectral_at(std::round(channel)).value_or(0);
                          });
}

std::string stokes_left_out(const RegionShape& shape, const CubeMetadata& cube) {
  if (shape.planes.stokes.empty()) return "";
  const std::string own = cube.observation.text("STOKES");
  return std::ranges::count(split(shape.planes.stokes, ','), upper_case(own)) == 0 ? own : "";
}

}  // namespace teravox
