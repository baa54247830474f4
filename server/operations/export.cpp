// A cube or its box as a FITS file: streamed to the caller, or written by all the clients at once.

#include "common/formats/images/fits_writer.hpp"
#include "common/protocol/framing.hpp"
#include "common/protocol/operations/export.pb.h"
#include "common/steps/voxels.hpp"
#include "server/cubes/coordinates.hpp"
#include "server/cubes/placed_cube.hpp"
#include "server/image_stream.hpp"
#include "server/operation.hpp"
#include "server/service.hpp"

namespace teravox {
namespace {

void write_in_parallel(Job& job, const CubeBox& input, const ImageHeader& header,
                       OutputFile& file) {
  const std::string start = image_header(header.shape, header.cards, false).bytes();
  const Index bytes = padded_to_blocks(input.box.volume() * Index{sizeof(float)});
  file.require_room(static_cast<double>(bytes));
  file.write(start);
  file.skip(bytes);
  file.write(header.extensions);
  job.begin("writing");
  job.run(WriteFileStep{input, file.share(), std::ssize(start)});
  file.commit();
}

wire::ExportReply export_cube(Job& job, const wire::ExportRequest& request) {
  wire::ExportReply reply;
  std::optional<OutputFile> file;
  if (!request.service_path().empty()) {
    reply.set_service_path(job.service().output_root.resolve(request.service_path()));
    if (request.overwrite()) job.require_owner("replace the service's files");
    file.emplace(reply.service_path(), request.overwrite());
  }
  const PlacedCube placed = place(job, requested_cube(job, request.cube()));
  warn_of_coordinates(job, placed.metadata);
  ImageHeader header = header_for(placed.metadata, placed.box);
  if (file) {
    header.cards.set_text("ORIGIN", software_version());
    header.cards.add_history(request.history());
    write_in_parallel(job, placed.cube_box(), header, *file);
  } else {
    stream_voxels(job, placed.cube_box(), header);
  }
  for (const int axis : memory_order) reply.add_shape(placed.box.shape()[axis]);
  reply.set_unit(placed.metadata.unit);
  return reply;
}

const OperationRegistration export_operation(export_cube);

}  // namespace
}  // namespace teravox
