// What the header says, and conversions between voxels and world coordinates.

#include "common/protocol/operations/info.pb.h"

#include <cmath>

#include "common/base/text.hpp"
#include "common/geometry/camera.hpp"
#include "server/cubes/coordinates.hpp"
#include "server/cubes/placed_cube.hpp"
#include "server/operation.hpp"

namespace teravox {
namespace {

const double unknown = std::nan("");

void add_world(const Wcs& wcs, Point voxel, google::protobuf::RepeatedField<double>& world) {
  const SkyPosition sky = wcs.sky_at({voxel.x, voxel.y}).value_or(SkyPosition{unknown, unknown});
  world.Add(sky.longitude_deg);
  world.Add(sky.latitude_deg);
  const std::optional<LinearAxis> linear =
      wcs.spectral_type().empty() ? wcs.linear_axis(z_axis) : std::nullopt;
  world.Add(linear ? linear->at(voxel.z)
                   : wcs.spectral_at(voxel[wcs.spectral_axis()]).value_or(unknown));
}

void describe_coordinates(const Wcs& wcs, const Box& box, wire::InfoReply& reply) {
  reply.set_spectral_type(wcs.spectral_type());
  reply.set_specsys(wcs.specsys());
  if (const auto rest = wcs.rest_frequency_hz()) reply.set_rest_frequency_hz(*rest);
  reply.set_sky_frame(wcs.sky_frame());
  if (const auto equinox = wcs.equinox()) reply.set_equinox(*equinox);
  add_world(wcs, middle_of(box), *reply.mutable_center());
  const Range channels = box.along(wcs.spectral_axis());
  for (const Index channel : {channels.begin, channels.end - 1}) {
    reply.add_spectral_range(wcs.spectral_at(static_cast<double>(channel)).value_or(unknown));
  }
  if (!wcs.has_sky()) return;
  for (const SkyPosition step : wcs.pixel_steps())
    reply.add_pixel_arcsec(3600 * std::hypot(step.longitude_deg, step.latitude_deg));
}

void describe_files(const CubeRecord& record, wire::InfoReply& reply) {
  if (record.is_derived()) return;
  reply.set_format(record.format);
  reply.set_dataset(printable(as_utf8(record.identity.dataset_path)));
  reply.set_files(std::ssize(record.series ? record.series->files : record.origin.images));
  if (record.series)
    reply.mutable_times()->Add(record.series->times.begin(), record.series->times.end());
}

wire::InfoReply info(Job& job, const wire::InfoRequest& request) {
  const RequestedCube requested = requested_cube(job, request.cube());
  const CubeMetadata& cube = requested.metadata;
  warn_of_coordinates(job, cube);

  wire::InfoReply reply;
  for (const int axis : memory_order) reply.add_shape(requested.box.shape()[axis]);
  for (const int axis : memory_order) reply.add_first_voxel(requested.box.begin[axis]);
  reply.set_hdu(static_cast<std::uint32_t>(requested.record->identity.dataset));
  describe_files(*requested.record, reply);
  reply.set_unit(cube.unit);
  reply.set_bytes(requested.box.volume() * Index{sizeof(float)});
  reply.set_object(cube.observation.text("OBJECT"));
  if (const auto beam = cube.beams.typical) {
    reply.mutable_beam()->set_major_arcsec(3600 * beam->major_deg);
    reply.mutable_beam()->set_minor_arcsec(3600 * beam->minor_deg);
    reply.mutable_beam()->set_position_angle_deg(beam->position_angle_deg);
    reply.mutable_beam()->set_varies(!cube.beams.per_channel.empty());
  }
  describe_coordinates(*cube.wcs, requested.box, reply);

  const Coordinates coordinates(job, cube, request.spectral_type());
  const auto point = [&](const wire::Position& position, const char* field) {
    return coordinates.point(
        position, position.coordinates_size() == 2 && cube.box.shape().z == 1 ? 2 : 3, field);
  };
  if (request.has_at()) add_world(*cube.wcs, point(request.at(), "at"), *reply.mutable_world());
  if (request.has_world()) {
    const Point voxel = point(request.world(), "world");
    for (const int axis : memory_order) reply.add_voxel(voxel[axis]);
  }
  return reply;
}

const OperationRegistration info_operation(info);

}  // namespace
}  // namespace teravox
