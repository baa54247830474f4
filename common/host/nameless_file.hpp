// A temporary file that leaves nothing behind, however the process ends.
#pragma once

#include <fcntl.h>

#include <cstdlib>
#include <filesystem>

#include "common/host/descriptor.hpp"

namespace teravox {

/// Returns the folder if one is given, and otherwise the temporary folder.
inline std::string folder_or_temporary(const std::string& folder) {
  std::error_code missing;
  return folder.empty() ? std::filesystem::temp_directory_path(missing).string() : folder;
}

/// The file lies in `folder`, or else in TMPDIR. If it cannot be made, the result is not open, and
/// errno says why.
inline Descriptor nameless_file(const std::string& folder = "") {
  const std::string place = folder_or_temporary(folder);
  std::string path = place + "/teravox-XXXXXX";
  Descriptor file(place.empty() ? -1 : ::mkostemp(path.data(), O_CLOEXEC));
  if (file.is_open()) ::unlink(path.c_str());
  return file;
}

}  // namespace teravox
