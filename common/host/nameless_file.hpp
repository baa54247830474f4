// A temporary file that leaves nothing behind, however the process ends.
#pragma once

#include <fcntl.h>

#include <cstdlib>
#include <filesystem>

#include "common/host/descriptor.hpp"

namespace teravox {

/// The file lies in TMPDIR. If it cannot be made, the result is not open, and errno says why.
inline Descriptor nameless_file() {
  std::error_code missing;
  std::string path = std::filesystem::temp_directory_path(missing) / "teravox-XXXXXX";
  Descriptor file(missing ? -1 : ::mkostemp(path.data(), O_CLOEXEC));
  if (file.is_open()) ::unlink(path.c_str());
  return file;
}

}  // namespace teravox
