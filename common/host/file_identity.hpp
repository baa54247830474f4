// Tells whether a file is still the one that was read.
#pragma once

#include <sys/stat.h>

#include <optional>
#include <string>
#include <vector>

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

/// Returns one identity for several files, which changes if any of them does, comes or goes. Its
/// `bytes` and `modified_ns` are the same on every node.
inline FileIdentity joint_identity(const std::vector<FileIdentity>& files) {
  if (files.size() == 1) return files.front();
  FileIdentity all;
  const auto mix = [](Index& into, Index value) {
    into = static_cast<Index>(
        scrambled(scrambled(static_cast<std::uint64_t>(into)) ^ static_cast<std::uint64_t>(value)));
  };
  for (const FileIdentity& file : files) {
    all.bytes += file.bytes;
    mix(all.modified_ns, file.modified_ns);
    mix(all.inode, file.inode);
    mix(all.changed_ns, file.changed_ns);
  }
  return all;
}

inline FileIdentity joint_identity_of(const std::vector<std::string>& paths) {
  std::vector<FileIdentity> files;
  files.reserve(paths.size());
  for (const std::string& path : paths) files.push_back(identity_of(path).value_or(FileIdentity{}));
  return joint_identity(files);
}

}  // namespace teravox
