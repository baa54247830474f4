// Puts a cube on a new grid: in bins, in even channels, or on the grid of another cube.

#include <fmt/format.h>

#include <algorithm>

#include "common/astro/brightness.hpp"
#include "common/base/text.hpp"
#include "common/protocol/operations/regrid.pb.h"
#include "common/steps/processing.hpp"
#include "server/analysis/new_channels.hpp"
#include "server/analysis/new_sky.hpp"
#include "server/cubes/coordinates.hpp"
#include "server/cubes/cube_builder.hpp"
#include "server/cubes/spectral_axis.hpp"
#include "server/operation.hpp"

namespace teravox {
namespace {

using wire::RegridRequest;

struct RegridPlan {
  NewGrid grid;
  NewChannels channels;
  SkyMap sky = {};
  bool keeps_channels = false;
};

/// Says whether a new pixel must hold the sum of the old ones, and not their mean.
bool is_per_pixel(Job& job, const CubeMetadata& cube) {
  const BrightnessUnit unit(cube.unit);
  if (unit.may_be_per_pixel)
    job.warn(
        fmt::format("values in '{}' are averaged, as a brightness is; if they are per pixel, say "
                    "so with --unit '{} pixel-1', and they are scaled to keep the flux",
                    cube.unit, unit.parsed->name));
  return unit.per_pixel;
}

RegridPlan plan_bins(Job& job, const RequestedCube& old, const RegridRequest& request) {
  constexpr Index largest_bin = Index{1} << 24;
  const auto& given = request.bin();
  if (given.size() != 3 || std::ranges::min(given) < 1)
    throw field_error("bin", " takes three whole numbers above 0, as in 2,2,1", Fault::usage);
  const Voxel bin{given[0], given[1], given[2]};
  if (!old.box.contains(old.box.begin + (bin - Voxel{1, 1, 1})))
    throw field_error(
        "bin", fmt::format(": a bin of {} does not fit in the {} voxels of {}", shape_text(bin),
                           shape_text(old.box.shape()), old.metadata.name));
  if (Box{{}, bin}.volume() > largest_bin)
    throw field_error(
        "bin", fmt::format(" may have {} voxels at the most; bin in two steps", largest_bin));
  const Index pixels = bin.x * bin.y;
  if (pixels > 1) warn_of_regridding(job, old.metadata);
  const Index gain = pixels > 1 && is_per_pixel(job, old.metadata) ? pixels : 1;
  RegridPlan plan{NewGrid(*old.metadata.wcs, old.box, bin),
                  binned_channels(job, old, bin.z, static_cast<double>(gain))};
  plan.channels.averaging.bin = bin;
  return plan;
}

RegridPlan plan_like(Job& job, const RequestedCube& old, const RegridRequest& request) {
  if (!RegridRequest::Axes_IsValid(request.axes()) ||
      !RegridRequest::Method_IsValid(request.method()))
    throw Error("this service does not know that --axes or --method");
  const RequestedCube other = requested_cube(job, request.like());
  warn_of_coordinates(job, other.metadata);
  const bool takes_nearest = request.method() == RegridRequest::NEAREST;
  RegridPlan plan{NewGrid(*old.metadata.wcs, old.box), {}};
  plan.keeps_channels = request.axes() == RegridRequest::SKY;
  for (const RequestedCube* cube : {&old, &other}) {
    if (plan.keeps_channels || has_channel_values(cube->metadata)) continue;
    const std::string lack = cube->metadata.name + " has no coordinates along z";
    if (request.axes() == RegridRequest::SPECTRAL || cube->box.shape().z > 1)
      throw field_error("like", ": " + lack + "; give --axes sky");
    job.warn(lack + ", so only the sky is regridded");
    plan.keeps_channels = true;
  }
  plan.channels = plan.keeps_channels ? binned_channels(job, old, 1)
                                      : channels_like(job, old, other, takes_nearest, plan.grid);
  if (request.axes() == RegridRequest::SPECTRAL) return plan;

  plan.grid.take_sky_of(NewGrid(*other.metadata.wcs, other.box));
  NewSky sky = sky_like(job, old, other, takes_nearest, is_per_pixel(job, old.metadata));
  plan.sky = std::move(sky.map);
  plan.channels.averaging.corner = {0, 0, old.box.begin.z};
  const auto turn = [&](Beam& beam) {
    if (sky.turn_deg != 0)
      beam.position_angle_deg = std::remainder(beam.position_angle_deg + sky.turn_deg, 180);
  };
  std::ranges::for_each(plan.channels.beams.per_channel, turn);
  if (plan.channels.beams.typical) turn(*plan.channels.beams.typical);
  return plan;
}

RegridPlan plan_regridding(Job& job, const RequestedCube& old, const RegridRequest& request) {
  if (std::ranges::count(
          std::array{!request.bin().empty(), request.has_channel_width(), request.has_like()},
          true) != 1)
    throw Error("give one of --bin, --channel-width and --like", Fault::usage);
  if (!request.bin().empty()) return plan_bins(job, old, request);
  if (request.has_like()) return plan_like(job, old, request);
  RegridPlan plan{NewGrid(*old.metadata.wcs, old.box), {}};
  plan.channels =
      even_channels(job, old, request.channel_width(), request.spectral_type(), plan.grid);
  return plan;
}

wire::RegridReply regrid(Job& job, const RegridRequest& request) {
  CubeBuilder result(job, request, request.send_cube());
  result.require_wanted("regridded");
  RequestedCube old = requested_cube(job, request.cube(), request.spectral_type());
  warn_of_coordinates(job, old.metadata);
  RegridPlan plan = plan_regridding(job, old, request);
  RequestedCube made = old;
  made.box = plan.grid.box();
  plan.grid.apply_to(made.metadata);
  made.metadata.beams = plan.channels.beams;
  const Regridding regridding{std::move(plan.channels.averaging), std::move(plan.sky),
                              plan.keeps_channels};

  const PlacedCube input = place(job, old);
  result.start(made, made.metadata, "the regridded " + old.metadata.name);
  result.fill("regridding", input,
              work_of(Walk::by_plane, [&](const Box& box) { return regridding.support(box); }),
              [&](const Loans& loans, const Box& piece) {
                return RegridStep{loans, result.id(), piece, regridding.for_box(piece)};
              });
  result.finish();

  wire::RegridReply reply;
  reply.set_unit(as_utf8(made.metadata.unit));
  for (const int axis : memory_order) reply.add_shape(made.box.shape()[axis]);
  *reply.mutable_frame() = SpectralAxis(job, made.metadata, "").frame();
  return reply;
}

const OperationRegistration regrid_operation(regrid);

}  // namespace
}  // namespace teravox
