// Smooths a selection into a new cube, with the beam and the scale that conserve its flux.

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "common/astro/brightness.hpp"
#include "common/protocol/operations/smooth.pb.h"
#include "common/steps/processing.hpp"
#include "common/steps/smooth.hpp"
#include "server/analysis/beam_matching.hpp"
#include "server/analysis/filters.hpp"
#include "server/cubes/coordinates.hpp"
#include "server/cubes/cube_builder.hpp"
#include "server/cubes/overrides.hpp"
#include "server/operation.hpp"

namespace teravox {
namespace {

Beams blurred_beams(Job& job, const CubeMetadata& cube, Point fwhm) {
  if (fwhm.x == 0) return cube.beams;
  if (!cube.beams.typical || !cube.wcs->has_sky()) {
    if (BrightnessUnit(cube.unit).per_beam || cube.beams.typical) {
      job.warn(fmt::format(
          "{} lacks a beam or a pixel size, so values are not rescaled and the result has no beam",
          cube.name));
    }
    return {};
  }
  const auto [x, y] = cube.wcs->pixel_steps();
  const std::array blur{SkyPosition{fwhm.x * x.longitude_deg, fwhm.x * x.latitude_deg},
                        SkyPosition{fwhm.y * y.longitude_deg, fwhm.y * y.latitude_deg}};
  Beams beams{cube.beams.typical->blurred(blur), cube.beams.per_channel};
  for (Beam& beam : beams.per_channel) beam = beam.is_valid() ? beam.blurred(blur) : beam;
  return beams;
}

/// Values go from per old beam to per typical old beam, are averaged, and go on to per new beam.
void set_gains(Smoothing& smoothing, const CubeMetadata& before, const Beams& after) {
  const Range channels = smoothing.bounds.along(z_axis);

  if (!BrightnessUnit(before.unit).per_beam || !before.beams.typical || !after.typical) return;
  const double typical = before.beams.typical->area_square_deg();
  for (Index z = channels.begin; z < channels.end; ++z) {
    smoothing.input_gains[z - channels.begin] = static_cast<float>(
        typical / before.beams.of_channel(z).value_or(*before.beams.typical).area_square_deg());
    smoothing.output_gains[z - channels.begin] = static_cast<float>(
        after.of_channel(z).value_or(*after.typical).area_square_deg() / typical);
  }
}

wire::SmoothReply reply_for(const CubeMetadata& before, const CubeMetadata& after, Point widths) {
  wire::SmoothReply reply;
  reply.add_fwhm_pixels(widths.x);
  reply.add_fwhm_pixels(widths.y);
  reply.set_width_channels(static_cast<Index>(widths.z));
  reply.set_unit(after.unit);
  for (const int axis : memory_order) reply.add_shape(after.box.shape()[axis]);
  reply.set_gain(1);
  if (const auto beam = after.beams.typical; beam && before.beams.typical) {
    for (const double value :
         {3600 * beam->major_deg, 3600 * beam->minor_deg, beam->position_angle_deg})
      reply.add_beam(value);
    if (BrightnessUnit(after.unit).per_beam)
      reply.set_gain(beam->area_square_deg() / before.beams.typical->area_square_deg());
  }
  return reply;
}

Point widths_of(const Coordinates& coordinates, const wire::SmoothRequest& request) {
  const bool has_weights = !request.weights_z().empty();
  if (!request.has_fwhm_xy() && !request.has_width_z() && !request.hanning() && !has_weights)
    throw Error("give --fwhm-xy, --width-z or both, or --hanning, --weights-z or --to-beam",
                Fault::usage);
  if (request.has_width_z() && request.hanning())
    throw field_error("hanning", " takes the place of --width-z; give one of them", Fault::usage);
  if (has_weights && (request.has_width_z() || request.hanning()))
    throw field_error("weights_z", " takes the place of --width-z and --hanning; give one of them",
                      Fault::usage);
  Point widths = sky_fwhm(coordinates, request.fwhm_xy(), "fwhm_xy");
  widths.z = request.hanning() ? 3 : greater(1, request.weights_z_size());
  if (request.has_width_z())
    widths.z = static_cast<double>(boxcar_width(coordinates, request.width_z(), "width_z"));
  return widths;
}

wire::SmoothReply smooth_to_beam(Job& job, const wire::SmoothRequest& request,
                                 const RequestedCube& requested, CubeBuilder& result) {
  if (request.has_fwhm_xy() || request.has_width_z() || request.hanning() ||
      !request.weights_z().empty())
    throw field_error("to_beam",
                      " takes no other width; keep its result with --as, and smooth that",
                      Fault::usage);
  const auto& given = request.to_beam().beam();
  BeamMatch match = match_beams(
      job, requested, given.empty() ? std::nullopt : std::optional(beam_in(given, "to_beam")));
  match.convolution.pads_with_zeros = request.pads_with_zeros();
  CubeMetadata before = requested.metadata;
  before.beams.typical = before.beams.typical_of(requested.box.along(z_axis));
  CubeMetadata smoothed = before;
  smoothed.box = requested.box;
  smoothed.beams = {match.beam, {}};

  const PlacedCube input = place(job, requested);
  result.start(requested, smoothed, "the smoothed " + before.name);
  result.fill(
      "smoothing", input,
      work_of(Walk::by_plane, [&](const Box& box) { return match.convolution.support(box); }),
      [&](const Loans& loans, const Box& piece) {
        return ConvolveStep{loans, result.id(), piece, match.convolution};
      });
  result.finish();
  return reply_for(before, smoothed, {match.typical_fwhm.x, match.typical_fwhm.y, 1});
}

wire::SmoothReply smooth(Job& job, const wire::SmoothRequest& request) {
  CubeBuilder result(job, request, request.send_cube());
  result.require_wanted("smoothed");
  const RequestedCube requested = requested_cube(job, request.cube());
  const CubeMetadata& cube = requested.metadata;
  warn_of_coordinates(job, cube);
  if (request.has_to_beam()) return smooth_to_beam(job, request, requested, result);
  const Point widths = widths_of(Coordinates(job, cube), request);
  Smoothing smoothing = smoothing_of(requested.box, widths);
  if (request.pads_with_zeros()) pad_with_zeros(smoothing, widths);
  if (request.hanning()) set_z_weights(smoothing, std::array{0.25, 0.5, 0.25});
  if (!request.weights_z().empty())
    set_z_weights(smoothing, std::vector(request.weights_z().begin(), request.weights_z().end()));
  CubeMetadata smoothed = cube;
  smoothed.box = requested.box;
  smoothed.beams = blurred_beams(job, cube, widths);
  set_gains(smoothing, cube, smoothed.beams);

  const PlacedCube input = place(job, requested);
  result.start(requested, smoothed, "the smoothed " + cube.name);
  result.fill("smoothing", input, smoothing_work(smoothing.bounds, smoothing.reach()),
              [&](const Loans& loans, const Box& piece) {
                return SmoothStep{loans, result.id(), piece, smoothing.for_box(piece)};
              });
  result.finish();
  wire::SmoothReply reply = reply_for(cube, smoothed, widths);
  reply.set_hanning(request.hanning());
  return reply;
}

const OperationRegistration smooth_operation(smooth);

}  // namespace
}  // namespace teravox
