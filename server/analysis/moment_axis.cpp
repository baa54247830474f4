#include "server/analysis/moment_axis.hpp"

#include <fmt/format.h>

#include <cmath>

#include "common/astro/spectral.hpp"
#include "common/astro/units.hpp"
#include "common/base/text.hpp"
#include "server/analysis/sky_sums.hpp"

namespace teravox {
namespace {

/// Returns the map's unit, and its size in that of the axis.
std::pair<std::string, double> map_unit(const SpectralAxis& spectral, const std::string& wanted) {
  if (wanted.empty() && spectral.is_velocity()) return {"km/s", 1000};
  if (wanted.empty()) return {spectral.is_known() ? spectral.unit() : "chan", 1};
  const std::optional<Unit> unit = parse_unit(wanted);
  const std::optional<Unit> own = parse_unit(spectral.unit());
  const std::optional<double> size = unit && own ? unit->in(own->name) : std::nullopt;
  if (!size) {
    throw field_error("axis_unit",
                      fmt::format(": the axis is in {}, which cannot be converted to '{}'",
                                  spectral.is_known() ? "'" + spectral.unit() + "'" : "channels",
                                  printable(wanted)),
                      Fault::usage);
  }
  return {unit->name, *size};
}

}  // namespace

std::pair<double, double> MomentAxis::extent() const {
  if (values.empty()) return {};
  const double sign = values.back() < values.front() ? -1 : 1;
  const double first = values.front() - sign * widths.front() / 2;
  const double last = values.back() + sign * widths.back() / 2;
  return {lesser(first, last), greater(first, last)};
}

std::string moment_type(const std::string& asked, const std::string& unit,
                        const CubeMetadata& cube) {
  const std::string native = cube.wcs->channel_type();
  if (!asked.empty() || native.empty()) return asked;
  if (unit.empty()) return native == "FREQ" && velocity_type_of(cube) == "VRAD" ? "VRAD" : "";
  if (unit_size(unit, spectral_unit(native))) return "";
  const std::string measured = spectral_type_in(unit);
  return measured == "VRAD" ? usual_velocity_type(native) : measured;
}

MomentAxis moment_axis(Job& job, const RequestedCube& requested, const SpectralAxis& spectral,
                       const std::string& unit) {
  const CubeMetadata& cube = requested.metadata;
  const Range channels = requested.box.along(z_axis);
  const bool known = spectral.is_known();
  if (!known)
    job.warn(
        fmt::format("{} has no usable spectral axis, so the moment is in channels", cube.name));
  const auto [name, size] = map_unit(spectral, unit);
  const SpectralAxis native(job, cube, "");
  const double usual_width = native.width(channels.begin);
  MomentAxis axis{name, {}, {}, {}};
  for (Index z = channels.begin; z < channels.end; ++z) {
    axis.values.push_back(known ? spectral.at(static_cast<double>(z)) / size
                                : static_cast<double>(z));
    axis.widths.push_back(known ? spectral.width(z) / size : 1);
    // On a linear axis, the widths differ only by the rounding of their edges.
    const double weight = known ? native.width(z) / usual_width : 1;
    axis.weights.push_back(std::abs(weight - 1) < 1e-7 ? 1 : weight);
    if (!std::isfinite(axis.values.back() + axis.widths.back() + weight)) {
      throw Error(fmt::format(
          "channel {} of {} has no {} value; leave it out with --box, or choose another --spectral",
          z, cube.name, spectral.type()));
    }
  }
  return axis;
}

double dispersion_at(const SkySums& sums, Index pixel) {
  return std::sqrt(variance_at(sums, pixel));
}

}  // namespace teravox
