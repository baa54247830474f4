#include "common/formats/cubes/stored_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <cerrno>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/host/real_path.hpp"

namespace teravox {

std::string real_path_of_part(const std::string& path, const std::vector<std::string>& roots,
                              const std::string& name) {
  const RealPath real(path);
  if (!real.lies_under(roots))
    throw Error(name + ": this leads outside the folders that this service may read");
  if (real.error)
    throw Error(fmt::format("{}: cannot open the file: {}; copy the whole image again", name,
                            real.error.message()));
  return real.text;
}

StoredFile::StoredFile(const std::string& path, std::string name)
    // Without O_NONBLOCK, opening a named pipe would wait for a writer.
    : name_(std::move(name)), file_(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  struct stat status{};
  if (!file_.is_open() || ::fstat(file_.number(), &status) != 0)
    throw Error(fmt::format("{}: cannot open the file: {}; check the path", name_, errno_text()));
  if (!S_ISREG(status.st_mode)) {
    throw Error(fmt::format("{}: this is {}; name a cube", name_,
                            S_ISDIR(status.st_mode) ? "a folder" : "not a regular file"));
  }
  identity_ = identity_from(status);
}

Index StoredFile::read_some(Index offset, std::span<std::byte> bytes) const {
  Index done = 0;
  while (done < std::ssize(bytes)) {
    const ssize_t more =
        ::pread(file_.number(), bytes.data() + done, bytes.size() - done, offset + done);
    if (more == 0) break;
    if (more > 0) {
      done += more;
    } else if (errno != EINTR) {
      throw Error(fmt::format("{}: cannot read the file: {}", name_, errno_text()));
    }
  }
  return done;
}

void StoredFile::read(Index offset, std::span<std::byte> bytes) const {
  if (read_some(offset, bytes) < std::ssize(bytes)) {
    throw Error(fmt::format("{}: the file is truncated: it ends before byte {}; copy it again",
                            name_, offset + std::ssize(bytes)));
  }
}

std::string StoredFile::read_all(Index most_bytes) const {
  if (bytes() > most_bytes) {
    throw Error(fmt::format("{}: the file has {}, which is beyond the limit of {}", name_,
                            size_text(static_cast<double>(bytes())),
                            size_text(static_cast<double>(most_bytes))));
  }
  std::string all(static_cast<std::size_t>(bytes()), '\0');
  read(0, std::as_writable_bytes(std::span(all)));
  return all;
}

void StoredFile::require_length(Index bytes) const {
  if (identity_.bytes >= bytes) return;
  throw Error(fmt::format(
      "{}: the file is truncated: its header calls for {} bytes, and it has {}; copy it again",
      name_, bytes, identity_.bytes));
}

}  // namespace teravox
