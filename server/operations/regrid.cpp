// Puts a cube on a new grid: in bins, in strides, in new channels, or on the grid of another cube.

#include <fmt/format.h>

#include <algorithm>

#include "common/astro/brightness.hpp"
#include "common/base/text.hpp"
#include "common/formats/cubes/cube_reader.hpp"
#include "common/protocol/operations/regrid.pb.h"
#include "common/steps/processing.hpp"
#include "server/analysis/interpolated_channels.hpp"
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
  std::optional<VoxelMap> copied = {};  ///< If this is set, nothing is averaged.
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
  const Voxel shape = old.box.shape();
  if (!request.keeps_remainder() && !Box{{}, shape}.contains(bin - Voxel{1, 1, 1}))
    throw field_error("bin", fmt::format(": a bin of {} does not fit in the {} voxels of {}",
                                         shape_text(bin), shape_text(shape), old.metadata.name));
  const Point size = to_point(bin);
  if (size.x * size.y * size.z > largest_bin)
    throw field_error(
        "bin", fmt::format(" may have {} voxels at the most; bin in two steps", largest_bin));
  const Index pixels = bin.x * bin.y;
  if (pixels > 1) warn_of_regridding(job, old.metadata);
  std::optional<double> gain;
  if (request.method() != RegridRequest::INTERPOLATE)
    gain = pixels > 1 && is_per_pixel(job, old.metadata) ? size.x * size.y : 1;
  Voxel counts;
  for (const int axis : memory_order)
    counts[axis] =
        request.keeps_remainder() ? ceil_div(shape[axis], bin[axis]) : shape[axis] / bin[axis];
  const Point first = to_point(old.box.begin) + 0.5 * (size - Point{1, 1, 1});
  RegridPlan plan{NewGrid(*old.metadata.wcs, counts, first, size),
                  binned_channels(job, old, bin.z, counts.z, gain)};
  plan.channels.averaging.bin = bin;
  plan.channels.averaging.end = old.box.end;
  return plan;
}

RegridPlan plan_strides(Job& job, const RequestedCube& old, const RegridRequest& request) {
  constexpr Index longest_stride = Index{1} << 31;
  const auto& given = request.stride();
  if (given.size() != 3 || std::ranges::any_of(given, [](Index stride) {
        return stride == 0 || stride < -longest_stride || stride > longest_stride;
      }))
    throw field_error(
        "stride",
        fmt::format(
            " takes three whole numbers, as in 2,2,-1, that are not 0 and at most {} in size",
            longest_stride),
        Fault::usage);
  VoxelMap map{old.box.begin, {given[0], given[1], given[2]}};
  Voxel counts;
  for (const int axis : memory_order) {
    if (map.step[axis] < 0) map.origin[axis] = old.box.end[axis] - 1;
    counts[axis] = ceil_div(old.box.shape()[axis], std::abs(map.step[axis]));
  }
  if (map.step.x != 1 || map.step.y != 1) warn_of_regridding(job, old.metadata);
  // A position angle counts from north, so no flip changes it.
  const Beams& own = old.metadata.beams;
  Beams beams{own.typical, {}, own.warnings};
  for (Index z = 0; z < counts.z && !own.per_channel.empty(); ++z)
    beams.per_channel.push_back(own.per_channel[map.source_of({0, 0, z}).z]);
  beams.typical = beams.typical_of({0, counts.z});
  return {.grid = NewGrid(*old.metadata.wcs, counts, to_point(map.origin), to_point(map.step)),
          .channels = {{}, beams},
          .copied = map};
}

RequestedCube cube_of_header(const RegridRequest::Header& header) {
  if (header.shape_size() != 3)
    throw field_error("like_header", " needs the lengths along x, y and z", Fault::usage);
  const Voxel shape{header.shape(0), header.shape(1), header.shape(2)};
  RequestedCube cube{
      nullptr, metadata_from_cards(header.cards(), shape, "the header"), {{}, shape}};
  // No file bounds this grid, and it is laid out before the result's memory is reserved.
  constexpr Index most_pixels = Index{1} << 32;
  if (shape.x * shape.y > most_pixels || shape.z > most_new_channels)
    throw field_error("like_header", fmt::format(" may have up to {} pixels and {} channels",
                                                 most_pixels, most_new_channels));
  return cube;
}

RegridPlan plan_like(Job& job, const RequestedCube& old, const RegridRequest& request) {
  const RequestedCube other = request.has_like() ? requested_cube(job, request.like())
                                                 : cube_of_header(request.like_header());
  warn_of_coordinates(job, other.metadata);
  const SkyMethod method =
      std::array{SkyMethod::linear, SkyMethod::nearest, SkyMethod::interpolate}.at(
          request.method());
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
  plan.channels = plan.keeps_channels ? binned_channels(job, old, 1, old.box.shape().z, 1)
                                      : channels_like(job, old, other, method, plan.grid);
  if (request.axes() == RegridRequest::SPECTRAL) return plan;

  plan.grid.take_sky_of(NewGrid(*other.metadata.wcs, other.box));
  NewSky sky = sky_like(job, old, other, method,
                        method != SkyMethod::interpolate && is_per_pixel(job, old.metadata));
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

/// Returns the spectral type that the request names, which may be empty.
const std::string& named_type(const RegridRequest& request) {
  const std::string& own = request.channels().spectral_type();
  return own.empty() ? request.spectral_type() : own;
}

RegridPlan plan_channels(Job& job, const RequestedCube& old, const RegridRequest& request) {
  RegridPlan plan{NewGrid(*old.metadata.wcs, old.box), {}};
  std::string type = named_type(request);
  if (request.has_channel_width()) {
    plan.channels = even_channels(job, old, request.channel_width(), type, plan.grid);
    return plan;
  }
  const RegridRequest::Channels& channels = request.channels();
  if (channels.has_unit()) {
    wire::Quantity place;
    place.set_unit(channels.unit());
    type = Coordinates(job, old.metadata, type).type_of(place, "channels");
  }
  const std::span places(channels.places().data(), channels.places().size());
  plan.channels = interpolated_channels(job, old, places, type, plan.grid);
  return plan;
}

RegridPlan plan_regridding(Job& job, const RequestedCube& old, const RegridRequest& request) {
  const bool has_bin = !request.bin().empty();
  const bool has_stride = !request.stride().empty();
  if (std::ranges::count(
          std::array{has_bin, has_stride, request.has_channel_width(), request.has_channels(),
                     request.has_like(), request.has_like_header()},
          true) != 1)
    throw Error("give one of --bin, --stride, --channel-width, --channels and --like",
                Fault::usage);
  if (!RegridRequest::Axes_IsValid(request.axes()) ||
      !RegridRequest::Method_IsValid(request.method()))
    throw Error("this service does not know that --axes or --method");
  if ((has_bin && request.method() == RegridRequest::NEAREST) ||
      (request.has_channel_width() && request.method() == RegridRequest::INTERPOLATE))
    throw field_error("method", " is for --like, and `interpolate` also for --bin", Fault::usage);
  if (has_bin) return plan_bins(job, old, request);
  if (has_stride) return plan_strides(job, old, request);
  if (request.has_like() || request.has_like_header()) return plan_like(job, old, request);
  return plan_channels(job, old, request);
}

void fill_regridded(CubeBuilder& result, const PlacedCube& input, RegridPlan plan) {
  if (const std::optional<VoxelMap> map = plan.copied) {
    return result.fill(
        "regridding", input,
        work_of(Walk::by_plane, [&](const Box& box) { return map->sources_of(box); }),
        [&](const Loans& loans, const Box& piece) {
          return StrideStep{loans, result.id(), piece, *map};
        });
  }
  const Regridding regridding{std::move(plan.channels.averaging), std::move(plan.sky),
                              plan.keeps_channels};
  result.fill("regridding", input,
              work_of(Walk::by_plane, [&](const Box& box) { return regridding.support(box); }),
              [&](const Loans& loans, const Box& piece) {
                return RegridStep{loans, result.id(), piece, regridding.for_box(piece)};
              });
}

wire::RegridReply regrid(Job& job, const RegridRequest& request) {
  CubeBuilder result(job, request, request.send_cube());
  result.require_wanted("regridded");
  RequestedCube old = requested_cube(job, request.cube(), named_type(request));
  warn_of_coordinates(job, old.metadata);
  RegridPlan plan = plan_regridding(job, old, request);
  RequestedCube made = old;
  made.box = plan.grid.box();
  plan.grid.apply_to(made.metadata);
  made.metadata.beams = plan.channels.beams;

  const PlacedCube input = place(job, old);
  result.start(made, made.metadata, "the regridded " + old.metadata.name);
  fill_regridded(result, input, std::move(plan));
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
