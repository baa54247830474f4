// One of the files that a cube is read from.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "common/host/descriptor.hpp"
#include "common/host/file_identity.hpp"

namespace teravox {

/// Returns the real path of a file that a cube leads to. Throws if that lies outside the roots,
/// without saying whether the file exists. `name` is what errors call the file.
std::string real_path_of_part(const std::string& path, const std::vector<std::string>& roots,
                              const std::string& name);

/// Any number of threads may read it at once.
class StoredFile {
 public:
  /// Throws unless this is a regular file. `name` is what errors call it.
  StoredFile(const std::string& path, std::string name);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const Descriptor& descriptor() const { return file_; }
  [[nodiscard]] const FileIdentity& identity() const { return identity_; }
  [[nodiscard]] Index bytes() const { return identity_.bytes; }

  /// Returns the number of bytes read, which is short at the end of the file. There, read() throws.
  Index read_some(Index offset, std::span<std::byte> bytes) const;
  void read(Index offset, std::span<std::byte> bytes) const;
  /// Throws if the file is longer than `most_bytes`.
  [[nodiscard]] std::string read_all(Index most_bytes) const;
  /// Throws, with both sizes, unless the file is at least this long.
  void require_length(Index bytes) const;

 private:
  std::string name_;
  Descriptor file_;
  FileIdentity identity_;
};

}  // namespace teravox
