#include "server/analysis/flux.hpp"

#include <fmt/format.h>

#include <cmath>

#include "common/astro/spectral.hpp"
#include "common/base/text.hpp"
#include "server/cubes/coordinates.hpp"

namespace teravox {
namespace {

constexpr double steradians_per_square_degree = radians_per_degree * radians_per_degree;

double frequency_hz(Job& job, const CubeMetadata& cube, Index channel) {
  const Wcs& wcs = *cube.wcs;
  if (!wcs.channel_type().empty()) {
    return convert_spectral(wcs.spectral_at(static_cast<double>(channel)).value_or(std::nan("")),
                            wcs.channel_type(), "FREQ", wcs.rest_frequency_hz());
  }
  const bool is_image = cube.grid.shape().z == 1 && wcs.spectral_type().empty();
  if (is_image && cube.image_frequency_hz) return *cube.image_frequency_hz;
  if (!is_image || !wcs.rest_frequency_hz())
    throw Error(
        cube.name +
        " gives no frequency for each channel, which kelvins need; for an image, give --rest-freq");
  job.warn(cube.name +
           " has no spectral axis, so it is taken to lie at its rest frequency; --rest-freq gives "
           "another");
  return *wcs.rest_frequency_hz();
}

double pixel_steradians(const CubeMetadata& cube) {
  if (!cube.wcs->has_sky())
    throw Error(cube.name + " has no sky coordinates, so the size of its pixels is unknown");
  return cube.wcs->pixel_square_deg() * steradians_per_square_degree;
}

/// A beam in arcseconds, where the header should have degrees, makes every flux wrong.
void check_beam_size(Job& job, const CubeMetadata& cube, const Beam& beam) {
  const double pixels =
      cube.wcs->has_sky() ? beam.area_square_deg() / cube.wcs->pixel_square_deg() : 1;
  if (pixels < 0.01 || pixels > 1e6)
    job.warn(fmt::format(
        "the beam of {} covers {:.3g} pixels, so its unit may be wrong; --beam overrides it",
        cube.name, pixels));
}

FluxScale known_flux_scale(Job& job, const CubeMetadata& cube, const Box& box) {
  const BrightnessUnit unit(cube.unit);
  if (!unit.measure) {
    throw Error(fmt::format(
        "{} has {}; give --unit, such as Jy/beam, Jy/pixel, K or MJy/sr", cube.name,
        cube.unit.empty()
            ? "no unit"
            : fmt::format("the unit '{}', which is no brightness that Teravox knows", cube.unit)));
  }
  const Range channels = box.along(z_axis);
  FluxScale scale{std::vector(static_cast<std::size_t>(channels.size()), unit.multiple),
                  {},
                  unit.integral != BrightnessUnit::Integral::none};
  if (unit.integral == BrightnessUnit::Integral::hertz) {
    const std::optional<double> rest = cube.wcs->rest_frequency_hz();
    if (!rest)
      throw Error(cube.name +
                  " is integrated over frequency, and has no rest frequency; give --rest-freq");
    job.warn(cube.name + " is integrated over frequency, which is turned into radio velocity");
    for (double& factor : scale.factors) factor *= speed_of_light / 1000 / *rest;
  }
  if (unit.measure == Brightness::jansky_per_pixel) return scale;
  const std::vector<double> surface = janskys_per_steradian(job, cube, *unit.measure, channels);
  for (std::size_t index = 0; index < surface.size(); ++index)
    scale.factors[index] *= surface[index] * pixel_steradians(cube);
  scale.weights = solid_angle_weights(job, cube, *unit.measure, box);
  return scale;
}

}  // namespace

std::vector<double> janskys_per_steradian(Job& job, const CubeMetadata& cube, Brightness measure,
                                          Range channels) {
  std::vector<double> factors(
      static_cast<std::size_t>(channels.size()),
      measure == Brightness::jansky_per_pixel ? 1 / pixel_steradians(cube) : 1);
  if (measure == Brightness::kelvin) {
    if (letters_and_digits(cube.unit).find("kta") != std::string::npos)
      job.warn(cube.name + " is in antenna temperature, which is taken as brightness temperature");
    // This is the law of Rayleigh and Jeans, by which radio astronomers define the temperature.
    constexpr double boltzmann_jy_m2_per_kelvin = 1380.649;
    for (Index z = channels.begin; z < channels.end; ++z) {
      const double waves_per_metre = frequency_hz(job, cube, z) / speed_of_light;
      factors[z - channels.begin] =
          waves_per_metre > 0 ? 2 * boltzmann_jy_m2_per_kelvin * waves_per_metre * waves_per_metre
                              : std::nan("");
    }
  } else if (measure == Brightness::jansky_per_beam) {
    if (!cube.beams.typical) throw Error(cube.name + " has no beam; give --beam");
    check_beam_size(job, cube, *cube.beams.typical);
    for (Index z = channels.begin; z < channels.end; ++z) {
      const std::optional<Beam> beam = cube.beams.of_channel(z);
      factors[z - channels.begin] =
          beam ? 1 / (beam->area_square_deg() * steradians_per_square_degree) : std::nan("");
    }
  }
  return factors;
}

PixelWeights solid_angle_weights(Job& job, const CubeMetadata& cube, Brightness measure,
                                 const Box& pixels, double power) {
  const Wcs& wcs = *cube.wcs;
  if (!wcs.has_sky() || (measure == Brightness::jansky_per_beam && wcs.is_orthographic()))
    return {};
  PixelWeights weights = PixelWeights::sample(pixels, [&](double x, double y) {
    if (job.caller().cancelled.stop_requested()) throw cancellation();
    // A pixel on the pole of a cylinder has no area, and must not be divided by.
    return std::pow(greater(1e-9, wcs.pixel_square_deg({x, y}) / wcs.pixel_square_deg()), power);
  });
  if (weights.error > 1e-3)
    job.warn(fmt::format(
        "near the edge of the projection of {}, pixels' solid angles are only approximate; "
        "a smaller part of the sky makes them exact",
        cube.name));
  return weights;
}

FluxScale flux_scale(Job& job, const CubeMetadata& cube, const Box& box) {
  warn_of_coordinates(job, cube);
  try {
    return known_flux_scale(job, cube, box);
  } catch (const Error& error) {
    if (error.fault() == Fault::cancelled || error.fault() == Fault::unreachable) throw;
    job.warn(fmt::format("there is no flux in Jy: {}", error.what()));
    return {};
  }
}

}  // namespace teravox
