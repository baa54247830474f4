// A temporary folder that removes itself.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

#include "common/base/error.hpp"

namespace teravox {

class ScratchFolder {
 public:
  ScratchFolder() : path_(std::filesystem::temp_directory_path() / "teravox-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) throw Error(errno_text());
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace teravox
