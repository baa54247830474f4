#include "server/matching/uploaded_files.hpp"

#include <fmt/format.h>

#include "common/base/text.hpp"
#include "common/host/nameless_file.hpp"
#include "server/matching/spill.hpp"
#include "server/teams/team.hpp"

namespace teravox {

std::array<Descriptor, 2> receive_files(Job& job, std::array<Index, 2> sizes) {
  std::array<Descriptor, 2> files;
  const Index total = sizes[0] + sizes[1];
  if (total == 0) return files;
  const std::string& scratch = job.team().residency.storage_options().scratch;
  const auto refusal = [total] {
    const std::string cause = errno_text();
    return Error(fmt::format(
        "the service's scratch folder cannot hold {} of uploaded tables: {}; start it with "
        "--scratch on a larger disk, or name files that it can read",
        size_text(static_cast<double>(total)), cause));
  };
  const auto require_room = [&](Index bytes) {
    if (room_to_spill(scratch) >= bytes) return;
    errno = ENOSPC;
    throw refusal();
  };
  require_room(total);
  for (std::size_t side = 0; side < files.size(); ++side) {
    if (sizes.at(side) == 0) continue;
    files.at(side) = nameless_file(scratch);
    if (!files.at(side).is_open()) throw refusal();
  }
  job.receive_parts("uploading", total, [&](std::string_view part) {
    // Other requests may have taken the room since.
    require_room(std::ssize(part));
    while (!part.empty()) {
      const std::size_t side = sizes[0] > 0 ? 0 : 1;
      const Index written = ::write(files.at(side).number(), part.data(),
                                    lesser(part.size(), static_cast<std::size_t>(sizes.at(side))));
      if (written < 0) throw refusal();
      part.remove_prefix(static_cast<std::size_t>(written));
      sizes.at(side) -= written;
    }
  });
  return files;
}

}  // namespace teravox
