#include "server/analysis/beam_matching.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/astro/brightness.hpp"
#include "common/astro/common_beam.hpp"
#include "common/geometry/camera.hpp"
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

using PixelSteps = std::array<SkyPosition, 2>;

/// Returns a pixel's steps along x and y, in degrees east and north. An interferometer's beam is
/// constant in the plane of its projection, and any other on the sky itself.
PixelSteps steps_for_beam(const Wcs& wcs, Point at) {
  PixelSteps steps = wcs.pixel_steps();
  for (const int axis : {x_axis, y_axis}) {
    const PixelPosition half{axis == x_axis ? 0.5 : 0, axis == y_axis ? 0.5 : 0};
    const auto from = wcs.sky_at({at.x - half.x, at.y - half.y});
    const auto to = wcs.sky_at({at.x + half.x, at.y + half.y});
    if (wcs.is_orthographic() || !from || !to || std::abs(from->latitude_deg) > 89.9)
      return wcs.pixel_steps();
    steps.at(axis) = {
        std::remainder(to->longitude_deg - from->longitude_deg, 360) *
            std::cos((from->latitude_deg + to->latitude_deg) / 2 * radians_per_degree),
        to->latitude_deg - from->latitude_deg};
  }
  return steps;
}

/// Returns the blur that turns one beam into another, as variances in square pixels.
Covariance blur_between(const Beam& from, const Beam& to, const PixelSteps& steps) {
  const Covariance on_sky = to.covariance() - from.covariance();
  const auto [x, y] = steps;
  const double area =
      (x.longitude_deg * y.latitude_deg - x.latitude_deg * y.longitude_deg) * fwhm_per_sigma;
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

void warn_if_pixels_differ(Job& job, const RequestedCube& requested, const Beam& from,
                           const Beam& to, const Covariance& middle) {
  const Point first = to_point(requested.box.begin);
  const Point last = to_point(requested.box.end - Voxel{1, 1, 1});
  double worst = 0;
  for (const Point corner : {first, last, Point{first.x, last.y, 0}, Point{last.x, first.y, 0}}) {
    const Covariance change =
        blur_between(from, to, steps_for_beam(*requested.metadata.wcs, corner)) - middle;
    worst = std::max({worst, change.major(), -change.minor()});
  }
  if (worst > 0.04 * middle.major())
    job.warn(fmt::format(
        "the pixels change shape across the field, so the new beam is right only near its "
        "middle; at the corners the kernel's width is wrong by about {:.0f}%",
        100 * (std::sqrt(1 + worst / middle.major()) - 1)));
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

  const PixelSteps steps = steps_for_beam(*cube.wcs, middle_of(requested.box));
  std::vector<ChannelBlur> blurs;
  for (Index z = channels.begin; z < channels.end; ++z) {
    const std::optional<Beam> own = cube.beams.of_channel(z);
    ChannelBlur& blur = blurs.emplace_back(ChannelBlur{{}, blank});
    if (!own) continue;
    blur = {
        blur_between(*own, target, steps),
        unit.per_beam ? static_cast<float>(target.area_square_deg() / own->area_square_deg()) : 1};
    if (const double width = fwhm_per_sigma * std::sqrt(blur.covariance.major());
        !(width <= widest_blur_pixels))
      throw field_error("to_beam",
                        fmt::format(" needs a kernel {:.0f} pixels wide, and the limit is {}; "
                                    "make the pixels larger first, with `teravox regrid --bin`",
                                    width, widest_blur_pixels));
  }
  const Covariance usual = blur_between(typical, target, steps);
  warn_if_pixels_differ(job, requested, typical, target, usual);
  BeamMatch match{target, Convolution::of(requested.box, std::move(blurs)),
                  fwhm_per_sigma * Point{std::sqrt(greater(0.0, usual.xx)),
                                         std::sqrt(greater(0.0, usual.yy)), 0}};
  const Voxel reach = match.convolution.reach;
  job.charge("this kernel", 2 * Index{sizeof(float)} * (512 + 4 * reach.x) * (1024 + 4 * reach.y),
             "make the pixels larger first, with `teravox regrid --bin`");
  return match;
}

}  // namespace teravox
