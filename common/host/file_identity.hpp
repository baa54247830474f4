// Tells whether a file is still the one that was read.
#pragma once

#include <sys/stat.h>

#include <optional>
#include <string>

#include "common/base/host_device.hpp"

namespace teravox {

struct FileIdentity {
  Index bytes = 0;
  Index modified_ns = 0;
  Index inode = 0;
  /// A copy can keep another file's size and date, but nothing can set the time of this change.
  Index changed_ns = 0;

  friend bool operator==(const FileIdentity&, const FileIdentity&) = default;
};

inline FileIdentity identity_from(const struct stat& status) {
  return {status.st_size, status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec,
          static_cast<Index>(status.st_ino),
          status.st_ctim.tv_sec * 1'000'000'000 + status.st_ctim.tv_nsec};
}

/// Returns nothing if there is no such file.
inline std::optional<FileIdentity> identity_of(const std::string& path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 ? std::optional(identity_from(status)) : std::nullopt;
}

}  // namespace teravox
