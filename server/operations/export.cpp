// A cube or its box as a FITS file: streamed to the caller, or written by all the clients at once.

#include "common/protocol/framing.hpp"
#include "common/protocol/operations/export.pb.h"
#include "common/steps/files.hpp"
#include "server/cubes/coordinates.hpp"
#include "server/cubes/masks.hpp"
#include "server/cubes/placed_cube.hpp"
#include "server/cubes/regions.hpp"
#include "server/image_stream.hpp"
#include "server/operation.hpp"
#include "server/service.hpp"

namespace teravox {
namespace {

wire::ExportReply export_cube(Job& job, const wire::ExportRequest& request) {
  wire::ExportReply reply;
  std::optional<OutputFile> file;
  if (!request.service_path().empty()) {
    reply.set_service_path(job.service().output_root.resolve(request.service_path()));
    if (request.overwrite()) job.require_owner("replace the service's files");
    file.emplace(reply.service_path(), request.overwrite());
  }
  RequestedCube requested = requested_cube(job, request.cube());
  requested.want = Want::glance;
  const std::optional<Stencil> stencil = take_region(job, requested, request.cube());
  if (stencil) requested.box = stencil->bounds();
  const PlacedCube placed = place_blanked(job, std::move(requested), request.cube());
  warn_of_coordinates(job, placed.metadata);
  ImageHeader header = header_for(placed.metadata, placed.box);
  if (file) {
    header.cards.set_text("ORIGIN", software_version());
    header.cards.add_history(request.history());
    job.begin("writing");
    const auto held = stencil ? hold_stencil(job, *stencil, *placed.cube) : nullptr;
    job.run(WriteFileStep{placed.cube->id(), SharedImage::lay_out(*file, header, placed.box),
                          held ? held->id() : 0});
    file->commit();
  } else {
    stream_voxels(job, placed.cube_box(), header, stencil ? &*stencil : nullptr);
  }
  for (const int axis : memory_order) reply.add_shape(placed.box.shape()[axis]);
  reply.set_unit(placed.metadata.unit);
  return reply;
}

const OperationRegistration export_operation(export_cube);

}  // namespace
}  // namespace teravox
