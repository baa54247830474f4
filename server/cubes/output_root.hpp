// The one folder in which the service may write.
#pragma once

#include <string>

namespace teravox {

class OutputRoot {
 public:
  /// Throws if `folder` is not a folder. If the name is empty, nothing may be written.
  explicit OutputRoot(const std::string& folder);

  /// Returns the real path for a new FITS file. A relative path starts at the root. Throws if the
  /// file's folder, with symbolic links followed, is not inside the root.
  [[nodiscard]] std::string resolve(const std::string& path) const;

 private:
  std::string prefix_;  ///< A real path that ends with a slash.
};

}  // namespace teravox
