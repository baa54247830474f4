#include "viewer/cli/tiling.hpp"

#include <algorithm>
#include <cstring>

#include "common/protocol/image.pb.h"
#include "common/protocol/operations/export.pb.h"
#include "viewer/cli/progress_bar.hpp"
#include "viewer/connection/connection.hpp"
#include "viewer/connection/private_service.hpp"
#include "viewer/files/image_file.hpp"

namespace teravox {

namespace {

/// Tables of beams and wavelengths would not fit the repeated channels.
HeaderCards without_tables(HeaderCards cards) {
  if (cards.text("CTYPE3").ends_with("-TAB")) {
    for (const char* key : {"CTYPE3", "CUNIT3"}) cards.set_text(key, "");
  }
  for (const char* key : {"CASAMBM", "PS3_0", "PS3_1"}) cards.erase(key);
  return cards;
}

/// Writes each plane of `bytes` that is whole, repeated along x and y, and keeps the rest.
void write_planes(std::string& bytes, Voxel size, Voxel times, FitsWriter& fits) {
  const auto row_bytes = static_cast<std::size_t>(size.x) * sizeof(float);
  const std::size_t plane_bytes = row_bytes * static_cast<std::size_t>(size.y);
  std::size_t used = 0;
  for (std::string band; bytes.size() - used >= plane_bytes; used += plane_bytes) {
    band.clear();
    for (std::size_t row = used; row < used + plane_bytes; row += row_bytes) {
      for (Index copy = 0; copy < times.x; ++copy) band.append(bytes, row, row_bytes);
    }
    for (Index copy = 0; copy < times.y; ++copy) fits.write_native(band);
  }
  bytes.erase(0, used);
}

}  // namespace

Voxel write_tiled(const std::string& tile_path, Voxel times, FitsWriter& fits, OutputFile& file,
                  const Invocation& invocation) {
  const PrivateService service({"--backend=cpu"});
  Connection connection(service.url());
  wire::ExportRequest request;
  request.mutable_cube()->set_path(tile_path.starts_with('@') ? "./" + tile_path : tile_path);

  Voxel size;
  Voxel shape;
  std::string pending;
  ProgressBar bar;
  const auto take = [&](const wire::ServiceMessage& message) {
    wire::ImagePart part;
    if (!message.has_part() || !part.ParseFromString(message.part())) return;
    if (part.has_start() && size == Voxel{}) {
      const auto& lengths = part.start().shape();
      size = {lengths[0], lengths[1], lengths.size() > 2 ? lengths[2] : 1};
      shape = {size.x * times.x, size.y * times.y, size.z * times.z};
      file.require_room(bytes_of(shape));
      fits.begin_image(
          {shape.x, shape.y, shape.z},
          with_history(without_tables(HeaderCards(part.start().cards())), invocation.command_line));
    }
    if (!part.has_values()) return;
    write_planes(pending += part.values(), size, times, fits);
    bar.show("writing", fits.fraction_written());
  };
  for (Index copy = 0; copy < times.z; ++copy) {
    wire::ExportReply reply;
    const wire::Reply envelope = connection.call(request, reply, take);
    if (copy > 0) continue;
    for (const std::string& warning : envelope.warnings()) invocation.report.warn(warning);
  }
  return shape;
}

}  // namespace teravox
