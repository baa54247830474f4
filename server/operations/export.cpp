// A cube or its box as a FITS file: streamed to the caller, or written by all the clients at once.

#include "common/files/fits_writer.hpp"
#include "common/protocol/framing.hpp"
#include "common/protocol/operations/export.pb.h"
#include "common/steps/voxels.hpp"
#include "server/cubes/coordinates.hpp"
#include "server/cubes/selection.hpp"
#include "server/image_stream.hpp"
#include "server/operation.hpp"
#include "server/service.hpp"

namespace teravox {
namespace {

void write_in_parallel(Job& job, const Region& region, const ImageHeader& header,
                       OutputFile& file) {
  const std::string start = image_header(header.shape, header.cards, false).bytes();
  const Index bytes = padded_to_blocks(region.box.volume() * Index{sizeof(float)});
  file.require_room(static_cast<double>(bytes));
  file.write(start);
  file.skip(bytes);
  file.write(header.extensions);
  job.begin("writing");
  job.run(WriteFileStep{region, file.share(), std::ssize(start)});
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
  const Selection selection = select(job, find_subject(job, request.cube()));
  warn_of_coordinates(job, selection.description);
  ImageHeader header = header_for(selection.description, selection.box);
  if (file) {
    header.cards.set_text("ORIGIN", software_version());
    header.cards.add_history(request.history());
    write_in_parallel(job, selection.region(), header, *file);
  } else {
    stream_voxels(job, selection.region(), header);
  }
  for (const int axis : memory_order) reply.add_shape(selection.box.shape()[axis]);
  reply.set_unit(selection.description.unit);
  return reply;
}

const OperationRegistration export_operation(export_cube);

}  // namespace
}  // namespace teravox
