// A cube's header, with its coordinates in a form that needs no file.

#include <cmath>

#include "common/astro/units.hpp"
#include "common/formats/images/image_header.hpp"
#include "common/protocol/boxes.hpp"
#include "common/protocol/operations/header.pb.h"
#include "server/cubes/placed_cube.hpp"
#include "server/cubes/spectral_axis.hpp"
#include "server/operation.hpp"

namespace teravox {
namespace {

void add_spectral_values(const SpectralAxis& spectral, Range channels, wire::HeaderReply& reply) {
  if (spectral.type().empty()) return;
  // A table may end at the middle of an outer channel.
  const auto face = [&](Index channel, double side) {
    const auto middle = static_cast<double>(channel);
    const double value = spectral.at(middle + side);
    return std::isnan(value) ? 2 * spectral.at(middle) - spectral.at(middle - side) : value;
  };
  reply.add_spectral(face(channels.begin, -0.5));
  for (Index z = channels.begin; z < channels.end; ++z)
    reply.add_spectral(spectral.at(static_cast<double>(z)));
  reply.add_spectral(face(channels.end - 1, 0.5));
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
  add_spectral_values(spectral, cube.box.along(z_axis), reply);
  const Index beams = cube.beams.per_channel.empty() ? 1 : cube.box.shape().z;
  for (Index index = 0; index < beams && cube.beams.typical; ++index) {
    const Beam beam = cube.beams.of_channel(cube.box.begin.z + index).value_or(Beam{});
    for (const double angle : {beam.major_deg, beam.minor_deg, beam.position_angle_deg})
      reply.add_beams(angle);
  }
  return reply;
}

const OperationRegistration header_operation(header);

}  // namespace
}  // namespace teravox
