#include "server/network/kept_parts.hpp"

#include <fcntl.h>

#include "common/base/error.hpp"
#include "common/host/nameless_file.hpp"

namespace teravox {
namespace {

/// Only whole blocks can be given back.
Index in_whole_blocks(Index bytes) {
  constexpr Index block_bytes = 4096;
  return ceil_div(bytes, block_bytes) * block_bytes;
}

}  // namespace

PartsFile::Room PartsFile::make_room(const std::string& scratch, Index bytes) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<Descriptor> file = file_.lock();
  if (!file) {
    file_ = file = std::make_shared<Descriptor>(nameless_file(scratch));
    end_ = 0;
  }
  const Index start = std::exchange(end_, end_ + in_whole_blocks(bytes));
  return {file, {start, start + bytes}};
}

bool KeptParts::add(const std::string& part) {
  if (is_whole()) {
    const auto& [file, place] = rooms_.emplace_back(file_.make_room(scratch_, std::ssize(part)));
    if (::pwrite(file->number(), part.data(), part.size(), place.begin) != place.size())
      free_rooms();
  }
  ++count_;
  return is_whole();
}

std::string KeptParts::read(Index index) const {
  if (is_whole()) {
    const auto& [file, place] = rooms_.at(static_cast<std::size_t>(index));
    std::string part(static_cast<std::size_t>(place.size()), '\0');
    if (::pread(file->number(), part.data(), part.size(), place.begin) == place.size()) return part;
  }
  throw Error(
      "the clients were lost, and the server has no whole copy of the upload; send it again",
      Fault::unreachable);
}

/// A file system that cannot punch holes gets its space back when the file ends.
void KeptParts::free_rooms() {
  for (const auto& [file, place] : rooms_)
    ::fallocate(file->number(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, place.begin,
                in_whole_blocks(place.size()));
  rooms_.clear();
}

}  // namespace teravox
