#include "server/cubes/spectral_axis.hpp"

#include <fmt/format.h>

#include <cmath>

#include "common/astro/spectral.hpp"
#include "common/base/text.hpp"
#include "common/geometry/camera.hpp"
#include "server/cubes/coordinates.hpp"

namespace teravox {

SpectralAxis::SpectralAxis(Job& job, const CubeMetadata& cube, const std::string& type)
    : wcs_(*cube.wcs),
      native_(wcs_.channel_type()),
      type_(type.empty() ? native_ : type),
      linear_(wcs_.linear_axis(z_axis)) {
  warn_of_coordinates(job, cube);
  if (type.empty()) return;
  if (spectral_unit(type) == nullptr)
    throw field_error(
        "spectral",
        fmt::format(": '{}' is not a spectral type; use freq, vrad, vopt or wave", printable(type)),
        Fault::usage);
  if (native_.empty())
    throw field_error(
        "spectral",
        fmt::format(": {} has no usable spectral axis; leave the option out, and channels are used",
                    cube.name));
  static_cast<void>(at(middle_of(cube.box).z));
}

double SpectralAxis::at(double channel) const {
  if (native_.empty()) return linear_ ? linear_->at(channel) : std::nan("");
  return convert_spectral(wcs_.spectral_at(channel).value_or(std::nan("")), native_, type_,
                          wcs_.rest_frequency_hz());
}

double SpectralAxis::width(Index channel) const {
  const auto middle = static_cast<double>(channel);
  const double before = at(middle - 0.5);
  const double after = at(middle + 0.5);
  // A table may end at the middle of an outer channel.
  if (std::isnan(before) || std::isnan(after))
    return 2 * std::abs((std::isnan(before) ? after : before) - at(middle));
  return std::abs(after - before);
}

std::string SpectralAxis::unit() const {
  if (linear_) return linear_->unit;
  return type_.empty() ? "" : spectral_unit(type_);
}

wire::SpectralFrame SpectralAxis::frame() const {
  wire::SpectralFrame frame;
  frame.set_type(type_);
  frame.set_unit(unit());
  if (linear_) frame.set_other_type(linear_->type);
  frame.set_specsys(printable(wcs_.specsys()));
  return frame;
}

std::string velocity_type_of(const CubeMetadata& cube) {
  std::string native = cube.wcs->channel_type();
  if (native.empty() || native.starts_with('V')) return native;
  return native == "ZOPT" || cube.wcs->rest_frequency_hz() ? usual_velocity_type(native) : "";
}

}  // namespace teravox
