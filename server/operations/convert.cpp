// Converts a cube between units of brightness, with each channel's own frequency and beam.

#include <fmt/core.h>

#include <algorithm>

#include "common/astro/brightness.hpp"
#include "common/astro/spectral.hpp"
#include "common/base/text.hpp"
#include "common/geometry/camera.hpp"
#include "common/protocol/operations/convert.pb.h"
#include "common/steps/scale.hpp"
#include "server/cubes/coordinates.hpp"
#include "server/cubes/cube_builder.hpp"
#include "server/operation.hpp"

namespace teravox {
namespace {

constexpr double steradians_per_square_degree = radians_per_degree * radians_per_degree;

/// A unit of brightness is a multiple of one of four measures.
struct Brightness {
  enum class Measure : std::uint8_t {
    kelvin,
    jansky_per_beam,
    jansky_per_pixel,
    jansky_per_steradian
  };
  Measure measure;
  double multiple;
};

std::optional<Brightness> brightness_of(const std::string& text) {
  using enum Brightness::Measure;
  const BrightnessUnit unit(text);
  if (unit.text == "K" || unit.text == "mK") return Brightness{kelvin, unit.text == "K" ? 1 : 1e-3};
  if (unit.janskys)
    return Brightness{unit.per_beam ? jansky_per_beam : jansky_per_pixel, *unit.janskys};
  const std::string plain = letters_and_digits(text);
  const bool is_per_steradian =
      text.find('/') != std::string::npos ? plain.ends_with("jysr") : plain.ends_with("jysr1");
  if (!is_per_steradian || (!plain.starts_with("jysr") && !plain.starts_with("mjysr")))
    return std::nullopt;
  // In capitals, an M before janskys per steradian is always a mega.
  const double prefixed = text.find("mJy") != std::string::npos ? 1e-3 : 1e6;
  return Brightness{jansky_per_steradian, plain.starts_with('m') ? prefixed : 1};
}

double frequency_hz(Job& job, const CubeMetadata& cube, Index channel) {
  const Wcs& wcs = *cube.wcs;
  if (!wcs.channel_type().empty()) {
    return convert_spectral(wcs.spectral_at(static_cast<double>(channel)).value_or(std::nan("")),
                            wcs.channel_type(), "FREQ", wcs.rest_frequency_hz());
  }
  if (cube.grid.shape().z > 1 || !wcs.spectral_type().empty() || !wcs.rest_frequency_hz())
    throw Error(
        cube.name +
        " gives no frequency for each channel, which kelvins need; for an image, give --rest-freq");
  job.warn(cube.name + " has no spectral axis, so it is taken to lie at its rest frequency");
  return *wcs.rest_frequency_hz();
}

/// Returns NaN for a channel whose beam is flagged or whose frequency is unknown.
double janskys_per_steradian(Job& job, const CubeMetadata& cube, Brightness::Measure measure,
                             Index channel) {
  using enum Brightness::Measure;
  if (measure == kelvin) {
    // This is the law of Rayleigh and Jeans, by which radio astronomers define the temperature.
    constexpr double boltzmann_jy_m2_per_kelvin = 1380.649;
    const double waves_per_metre = frequency_hz(job, cube, channel) / speed_of_light;
    return waves_per_metre > 0 ? 2 * boltzmann_jy_m2_per_kelvin * waves_per_metre * waves_per_metre
                               : std::nan("");
  }
  if (measure == jansky_per_beam) {
    if (!cube.beams.typical)
      throw Error(cube.name +
                  " has no beam, which this conversion needs; add BMAJ and BMIN to its header");
    const std::optional<Beam> beam = cube.beams.of_channel(channel);
    return beam ? 1 / (beam->area_square_deg() * steradians_per_square_degree) : std::nan("");
  }
  if (measure == jansky_per_steradian) return 1;
  if (!cube.wcs->has_sky())
    throw Error(cube.name + " has no sky coordinates, so the size of its pixels is unknown");
  return 1 / (cube.wcs->pixel_square_deg() * steradians_per_square_degree);
}

std::vector<double> channel_factors(Job& job, const CubeMetadata& cube, Range channels,
                                    const std::string& unit) {
  const std::optional<Brightness> from = brightness_of(cube.unit);
  const std::optional<Brightness> to = brightness_of(unit);
  if (!to)
    throw field_error("to", ": choose K, Jy/beam, mJy/beam, Jy/pixel or MJy/sr", Fault::usage);
  if (!from) {
    throw Error(
        fmt::format("{} has the unit '{}'; only kelvins, and janskys per beam, pixel or steradian, "
                    "can be converted",
                    cube.name, printable(cube.unit)));
  }
  if (from->measure != to->measure && letters_and_digits(cube.unit).ends_with("kta"))
    job.warn(cube.name + " is in antenna temperature, which is taken as brightness temperature");
  std::vector<double> factors(static_cast<std::size_t>(channels.size()),
                              from->multiple / to->multiple);
  for (Index z = channels.begin; z < channels.end && from->measure != to->measure; ++z) {
    factors[z - channels.begin] *= janskys_per_steradian(job, cube, from->measure, z) /
                                   janskys_per_steradian(job, cube, to->measure, z);
  }
  return factors;
}

wire::ConvertReply convert(Job& job, const wire::ConvertRequest& request) {
  CubeBuilder result(job, request, request.send_cube());
  result.require_wanted("converted");
  const RequestedCube requested = requested_cube(job, request.cube());
  CubeMetadata metadata = requested.metadata;
  warn_of_coordinates(job, metadata);
  const Range channels = requested.box.along(z_axis);
  const std::vector<double> factors = channel_factors(job, metadata, channels, request.unit());
  std::vector<double> known = factors;
  const auto unknown = std::erase_if(known, [](double factor) { return !std::isfinite(factor); });
  if (known.empty())
    throw Error("no channel of " + metadata.name + " has the beam and frequency that this needs");
  if (unknown > 0)
    job.warn(
        fmt::format("{} of the channels have no beam or frequency, and become blank", unknown));
  metadata.unit = printable(request.unit());

  const PlacedCube input = place(job, requested);
  result.start(requested, metadata, "the converted " + metadata.name);
  result.fill("converting", input, voxel_by_voxel(), [&](const Loans& loans, const Box& piece) {
    const auto first = factors.begin() + (piece.empty() ? 0 : piece.begin.z - channels.begin);
    return ScaleStep{loans, result.id(), piece, {first, first + piece.shape().z}};
  });
  result.finish();

  wire::ConvertReply reply;
  reply.set_unit(as_utf8(metadata.unit));
  for (const int axis : memory_order) reply.add_shape(requested.box.shape()[axis]);
  reply.add_factor_range(std::ranges::min(known));
  reply.add_factor_range(std::ranges::max(known));
  return reply;
}

const OperationRegistration convert_operation(convert);

}  // namespace
}  // namespace teravox
