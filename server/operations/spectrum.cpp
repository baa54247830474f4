// Spectra at a pixel or over an aperture, with their flux, and profiles along a line.

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "common/astro/wcs_cards.hpp"
#include "common/formats/images/image_header.hpp"
#include "common/steps/aperture.hpp"
#include "server/analysis/aperture_errors.hpp"
#include "server/analysis/flux.hpp"
#include "server/analysis/samples.hpp"
#include "server/analysis/spectrum_places.hpp"
#include "server/cubes/coordinates.hpp"
#include "server/cubes/masks.hpp"
#include "server/cubes/spectral_axis.hpp"
#include "server/operation.hpp"
#include "server/rendering/camera_settings.hpp"

namespace teravox {
namespace {

using wire::SpectrumReply;
using wire::SpectrumRequest;

SummedAperture sum_over(Job& job, const PlacedCube& placed, const Aperture& aperture,
                        const FluxScale& scale) {
  job.begin("summing");
  SummedAperture summed{aperture, scale, std::vector<ApertureSum>(placed.box.shape().z), {}};
  for (const ChannelSums& part :
       job.run(ApertureStep{placed.cube_box(), aperture.spans, scale.weights})) {
    Index channel = part.first_channel - placed.box.begin.z;
    for (const ApertureSum& sum : part.channels) {
      summed.sums[channel].plain.merge(sum.plain);
      summed.sums[channel++].weighted += sum.weighted;
    }
    summed.extent = hull(summed.extent, part.extent);
  }
  return summed;
}

/// Returns the factors that turn the channels' weighted sums into the integrated flux, if it has
/// one.
std::vector<double> add_flux(Job& job, const RequestedCube& requested, const SpectralAxis& spectral,
                             const SummedAperture& summed, SpectrumReply& reply) {
  const CubeMetadata& cube = requested.metadata;
  const Range channels = requested.box.along(z_axis);
  std::vector<double> factors = summed.scale.factors;
  for (std::size_t index = 0; index < factors.size(); ++index) {
    const double flux = summed.sums[index].weighted * factors[index];
    summed.scale.is_integrated ? reply.set_flux_jy_kms(reply.flux_jy_kms() + flux)
                               : reply.add_flux_jy(flux);
  }
  if (summed.scale.is_integrated) return factors;
  const std::string type = spectral.is_velocity() ? spectral.type() : velocity_type_of(cube);
  if (factors.empty() || type.empty()) return {};
  const SpectralAxis velocity(job, cube, type);
  double total = 0;
  for (int index = 0; index < std::ssize(factors); ++index) {
    const double factor = std::exchange(factors[index], 0);
    if (reply.count(index) == 0) continue;
    const double width = velocity.width(channels.begin + index);
    const double part = reply.flux_jy(index) * width / 1000;
    if (std::isnan(part)) {
      job.warn("channels without a beam or a velocity are left out of the integrated flux");
      continue;
    }
    total += part;
    factors[index] = factor * width / 1000;
  }
  reply.set_flux_jy_kms(total);
  reply.set_flux_velocity_type(type);
  return factors;
}

Aperture aperture_of(Job& job, const RequestedCube& requested, const SpectrumRequest& request) {
  if (request.has_circle()) return circle_in(job, requested, request.circle());
  if (!request.has_at()) return Aperture::filling(requested.box);
  const Point place =
      Coordinates(job, requested.metadata).point_in(requested.box, request.at(), 2, "at");
  Box column = requested.box;
  for (const int axis : {x_axis, y_axis}) {
    const Index voxel = nearest_voxel(column.along(axis), place[axis]);
    column = column.with(axis, {voxel, voxel + 1});
  }
  return Aperture::filling(column);
}

ImageHeader over_aperture(Job& job, RequestedCube requested, const SpectrumRequest& request,
                          const SpectralAxis& spectral, SpectrumReply& reply) {
  const Aperture aperture = aperture_of(job, requested, request);
  requested.box = aperture.box;
  const FluxScale scale =
      request.has_at() ? FluxScale{} : flux_scale(job, requested.metadata, requested.box);
  const std::optional<ErrorSource> source =
      ErrorSource::of(job, requested, request.cube(), request.errors());
  const PlacedCube placed = place_masked(job, requested, request.cube());
  SummedAperture summed = sum_over(job, placed, aperture, scale);
  reply.set_first_channel(requested.box.begin.z);
  Index z = requested.box.begin.z;
  Index count = 0;
  for (const auto& [sum, weighted] : summed.sums) {
    count += sum.count;
    reply.add_values(sum.mean());
    reply.add_spectral(spectral.at(static_cast<double>(z++)));
    if (request.has_at()) continue;
    reply.add_sum(sum.total);
    reply.add_count(sum.count);
  }
  if (request.has_at()) {
    reply.add_pixel(requested.box.begin.x);
    reply.add_pixel(requested.box.begin.y);
  } else {
    summed.integral_factors = add_flux(job, requested, spectral, summed, reply);
  }
  if (source) add_aperture_errors(job, placed, *source, summed, reply);
  if (requested.wants_mask && count == 0) job.warn(empty_mask_warning);
  return header_for(requested.metadata, Sampling::of(requested.box), {z_axis}, 1,
                    request.spectral_type());
}

std::vector<Point> points_of(Job& job, const RequestedCube& requested,
                             const SpectrumRequest& request) {
  if (request.has_pick()) {
    const SpectrumRequest::Pick& pick = request.pick();
    return line_of_sight(resolve_camera(job, pick.camera(), requested), pick.px(), pick.py(),
                         requested.box);
  }
  const SpectrumRequest::Line& line = request.line();
  const Coordinates coordinates(job, requested.metadata, request.spectral_type());
  const auto end = [&](const wire::Position& position, const char* field) {
    const bool is_flat = position.coordinates_size() == 2 && requested.box.shape().z == 1;
    return coordinates.point_in(requested.box, position, is_flat ? 2 : 3, field);
  };
  const Point start = end(line.start(), "from");
  return points_between(start, end(line.end(), "to"),
                        line.has_samples() ? std::optional(line.samples()) : std::nullopt);
}

ImageHeader along_line(Job& job, RequestedCube requested, const SpectrumRequest& request,
                       const SpectralAxis& spectral, SpectrumReply& reply) {
  if (ErrorSource::of(job, requested, request.cube(), request.errors()))
    throw field_error("errors", " is for a pixel or an aperture, and not for samples along a line",
                      Fault::usage);
  const std::vector<Point> points = points_of(job, requested, request);
  job.charge("this line", std::ssize(points) * line_sample_bytes, "ask for fewer --samples");
  requested.box = voxels_around(points, requested.box);
  const std::vector<float> values =
      sample_points(job, place_masked(job, requested, request.cube()), points);
  reply.mutable_values()->Add(values.begin(), values.end());
  for (const Point& point : points) {
    reply.add_spectral(spectral.at(point.z));
    for (const int axis : memory_order) reply.add_points(point[axis]);
  }
  ImageHeader header = header_for(requested.metadata, Sampling::of(requested.box), {no_axis}, 1);
  const Point step = points[points.size() > 1 ? 1 : 0] - points[0];
  set_offset_axis(header.cards, 0, std::sqrt(dot(step, step)), "voxel");
  return header;
}

SpectrumReply spectrum(Job& job, const SpectrumRequest& request) {
  if (request.place_case() == SpectrumRequest::PLACE_NOT_SET && request.cube().mask().empty() &&
      request.cube().box().empty() && request.cube().region().empty()) {
    throw Error(
        "say where: give --at, --circle, --from and --to, --pick, or a --region, --mask or --box "
        "to "
        "sum over",
        Fault::usage);
  }
  RequestedCube requested = requested_cube(job, request.cube(), request.spectral_type());
  requested.want = Want::glance;
  const SpectralAxis spectral(job, requested.metadata, request.spectral_type());
  SpectrumReply reply;
  reply.set_unit(requested.metadata.unit);
  *reply.mutable_frame() = spectral.frame();
  const auto take = request.has_line() || request.has_pick() ? along_line : over_aperture;
  const ImageHeader header = take(job, requested, request, spectral, reply);
  reply.set_fits_cards(header.cards.bytes());
  reply.set_fits_extensions(header.extensions);
  return reply;
}

const OperationRegistration spectrum_operation(spectrum);

}  // namespace
}  // namespace teravox
