#include "server/analysis/beam_matching.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/astro/brightness.hpp"
#include "common/astro/common_beam.hpp"
#include "common/statistics/smoothing.hpp"

namespace teravox {
namespace {

/// A filter's working memory grows with the square of its width.
constexpr double widest_blur_pixels = 512;

/// Rounds up, so that the text names a beam that is large enough.
std::string ample_arcsec(double degrees) {
  const double arcsec = 3600 * degrees;
  const double step = std::pow(10, std::floor(std::log10(arcsec)) - 3);
  return fmt::format("{:g}arcsec", std::ceil(arcsec / step * (1 - 1e-6)) * step);
}

Error beam_too_small(const CubeMetadata& cube, const std::vector<Beam>& beams) {
  const Beam least = common_beam(beams);
  const std::string round = ample_arcsec(std::ranges::max(beams, {}, &Beam::major_deg).major_deg);
  const std::string major = ample_arcsec(least.major_deg);
  const std::string minor = ample_arcsec(least.minor_deg);
  return field_error(
      "to_beam",
      fmt::format(" is smaller than a beam of {} in some direction; the least that would do is {}",
                  cube.name,
                  major == minor ? major
                                 : fmt::format("{},{},{:.3f}deg, or if it is round, {}", major,
                                               minor, least.position_angle_deg, round)));
}

/// Returns the blur that turns one beam into another, as variances in square pixels.
Covariance blur_between(const Beam& from, const Beam& to, const Wcs& wcs) {
  const Covariance on_sky = to.covariance() - from.covariance();
  const auto [x, y] = wcs.pixel_steps();
  const double area = wcs.pixel_square_deg() * fwhm_per_sigma;
  Covariance blur =
      1 / (area * area) *
      Covariance{
          on_sky.between(y.latitude_deg, -y.longitude_deg, y.latitude_deg, -y.longitude_deg),
          on_sky.between(y.latitude_deg, -y.longitude_deg, -x.latitude_deg, x.longitude_deg),
          on_sky.between(-x.latitude_deg, x.longitude_deg, -x.latitude_deg, x.longitude_deg)};
  // Rounding may leave the beam a trace too narrow in one direction, or a trace too wide in all.
  if (on_sky.major() < 1e-6 * to.covariance().minor()) return {};
  const double lack = greater(0.0, -blur.minor());
  return blur + Covariance{lack, 0, lack};
}

std::vector<Beam> beams_of(Job& job, const CubeMetadata& cube, Range channels) {
  std::vector<Beam> beams;
  for (Index z = channels.begin; z < channels.end; ++z) {
    if (const auto beam = cube.beams.of_channel(z)) beams.push_back(*beam);
  }
  if (beams.empty())
    throw field_error("to_beam",
                      fmt::format(" needs the beam of {}; give it with --beam", cube.name));
  if (!cube.wcs->has_sky())
    throw field_error("to_beam", fmt::format(" needs sky coordinates, and {} has none; give "
                                             "--fwhm-xy in pixels",
                                             cube.name));
  if (const Index unknown = channels.size() - std::ssize(beams); unknown > 0)
    job.warn(fmt::format("{} of the channels have no beam, and become blank", unknown));
  return beams;
}

}  // namespace

BeamMatch match_beams(Job& job, const RequestedCube& requested, const std::optional<Beam>& wanted) {
  const CubeMetadata& cube = requested.metadata;
  const Range channels = requested.box.along(z_axis);
  const std::vector<Beam> beams = beams_of(job, cube, channels);
  const Beam target = wanted ? *wanted : common_beam(beams);
  if (!std::ranges::all_of(beams, [&](const Beam& beam) { return encloses(target, beam); }))
    throw beam_too_small(cube, beams);
  const Beam typical = *cube.beams.typical_of(channels);
  if (const double ratio = target.area_square_deg() / typical.area_square_deg();
      !wanted && ratio > 2)
    job.warn(
        fmt::format("the common beam has {:.3g} times the area of the typical one; if a few "
                    "bad channels cause that, leave them out with --box",
                    ratio));
  const BrightnessUnit unit(cube.unit);
  if (!unit.parsed && !unit.per_beam)
    job.warn("the values are not known to be per beam, so they are not rescaled; --unit sets that");

  std::vector<ChannelBlur> blurs;
  for (Index z = channels.begin; z < channels.end; ++z) {
    const std::optional<Beam> own = cube.beams.of_channel(z);
    ChannelBlur& blur = blurs.emplace_back(ChannelBlur{{}, blank});
    if (!own) continue;
    blur = {
        blur_between(*own, target, *cube.wcs),
        unit.per_beam ? static_cast<float>(target.area_square_deg() / own->area_square_deg()) : 1};
    if (const double width = fwhm_per_sigma * std::sqrt(blur.covariance.major());
        !(width <= widest_blur_pixels))
      throw field_error("to_beam",
                        fmt::format(" needs a kernel {:.0f} pixels wide, and the limit is {}; "
                                    "make the pixels larger first, with `teravox regrid --bin`",
                                    width, widest_blur_pixels));
  }
  const Covariance usual = blur_between(typical, target, *cube.wcs);
  BeamMatch match{target, Convolution::of(requested.box, std::move(blurs)),
                  fwhm_per_sigma * Point{std::sqrt(greater(0.0, usual.xx)),
                                         std::sqrt(greater(0.0, usual.yy)), 0}};
  const Voxel reach = match.convolution.reach;
  job.charge("this kernel", 2 * Index{sizeof(float)} * (512 + 4 * reach.x) * (1024 + 4 * reach.y),
             "make the pixels larger first, with `teravox regrid --bin`");
  return match;
}

}  // namespace teravox
