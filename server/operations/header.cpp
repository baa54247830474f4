// A cube's header, with its coordinates in a form that needs no file.

#include <cmath>

#include "common/astro/spectral.hpp"
#include "common/astro/units.hpp"
#include "common/base/text.hpp"
#include "common/formats/cubes/datasets.hpp"
#include "common/formats/images/image_header.hpp"
#include "common/protocol/boxes.hpp"
#include "common/protocol/operations/header.pb.h"
#include "server/cubes/placed_cube.hpp"
#include "server/cubes/spectral_axis.hpp"
#include "server/operation.hpp"

namespace teravox {
namespace {

void add_spectral_values(const std::function<double(double)>& value_at, Range channels,
                         google::protobuf::RepeatedField<double>& values) {
  // A table may end at the middle of an outer channel.
  const auto face = [&](Index channel, double side) {
    const auto middle = static_cast<double>(channel);
    const double value = value_at(middle + side);
    return std::isnan(value) ? 2 * value_at(middle) - value_at(middle - side) : value;
  };
  values.Add(face(channels.begin, -0.5));
  for (Index z = channels.begin; z < channels.end; ++z)
    values.Add(value_at(static_cast<double>(z)));
  values.Add(face(channels.end - 1, 0.5));
}

void add_image_spectral(const CubeMetadata& image, wire::HeaderReply::ImageSpectral& axis) {
  const Wcs& wcs = *image.wcs;
  axis.set_axis(wcs.spectral_axis());
  axis.mutable_frame()->set_type(wcs.spectral_type());
  axis.mutable_frame()->set_specsys(printable(wcs.specsys()));
  axis.mutable_frame()->set_unit(spectral_unit(wcs.spectral_type()));
  add_spectral_values([&](double place) { return wcs.spectral_at(place).value_or(std::nan("")); },
                      image.box.along(wcs.spectral_axis()), *axis.mutable_values());
}

void add_stokes_planes(const WorldAxes& axes, wire::HeaderReply& reply) {
  constexpr Index most_planes = 64;
  const HeaderCards& cards = axes.coordinates.cards;
  for (int axis = 0; axis < std::ssize(axes.map.lengths); ++axis) {
    if (kind_of_axis(cards, axis) != AxisKind::stokes) continue;
    for (Index plane = 0; plane < lesser(axes.map.lengths[axis], most_planes); ++plane)
      reply.add_stokes_planes(stokes_name(cards, axis, plane));
    return reply.set_stokes_plane(static_cast<std::uint32_t>(axes.map.planes[axis]));
  }
}

void add_datasets(const CubeOrigin& origin, wire::HeaderReply& reply) {
  for (const Dataset& dataset : list_datasets(origin)) {
    wire::HeaderReply::Dataset& entry = *reply.add_datasets();
    entry.set_hdu(static_cast<std::uint32_t>(dataset.number));
    entry.set_name(printable(as_utf8(dataset.name)));
    entry.mutable_shape()->Add(dataset.lengths.begin(), dataset.lengths.end());
  }
}

wire::HeaderReply header(Job& job, const wire::HeaderRequest& request) {
  const RequestedCube requested = requested_cube(job, request.cube());
  const CubeMetadata& cube = requested.metadata;
  const SpectralAxis spectral(job, cube, "");
  wire::HeaderReply reply;
  reply.set_cards(cube.file_header ? cube.file_header->bytes()
                                   : header_for(cube, cube.box).cards.bytes());
  reply.set_wcs_cards(cube.wcs->cards().bytes());
  *reply.mutable_box() = to_wire(cube.box);
  *reply.mutable_selected() = to_wire(requested.box);
  reply.set_unit(cube.unit);
  if (const auto unit = parse_unit(cube.unit)) reply.set_standard_unit(unit->name);
  reply.set_edition(edition_of(*requested.record));
  reply.set_object(cube.observation.text("OBJECT"));
  *reply.mutable_frame() = spectral.frame();
  if (const auto rest = cube.wcs->rest_frequency_hz()) reply.set_rest_frequency_hz(*rest);
  if (!spectral.type().empty()) {
    add_spectral_values([&](double channel) { return spectral.at(channel); },
                        cube.box.along(z_axis), *reply.mutable_spectral());
  } else if (!cube.wcs->spectral_type().empty()) {
    add_image_spectral(cube, *reply.mutable_image_spectral());
  }
  const Index beams = cube.beams.per_channel.empty() ? 1 : cube.box.shape().z;
  for (Index index = 0; index < beams && cube.beams.typical; ++index) {
    const Beam beam = cube.beams.of_channel(cube.box.begin.z + index).value_or(Beam{});
    for (const double angle : {beam.major_deg, beam.minor_deg, beam.position_angle_deg})
      reply.add_beams(angle);
  }
  const CubeRecord& record = *requested.record;
  if (record.is_derived()) return reply;
  reply.set_hdu(static_cast<std::uint32_t>(record.identity.dataset));
  add_stokes_planes(*cube.axes, reply);
  if (record.series)
    reply.mutable_times()->Add(record.series->times.begin(), record.series->times.end());
  if (request.lists_datasets()) add_datasets(record.origin, reply);
  return reply;
}

const OperationRegistration header_operation(header);

}  // namespace
}  // namespace teravox
