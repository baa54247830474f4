// The folders whose files the service may open.
#pragma once

#include <string>
#include <vector>

namespace teravox {

class Roots {
 public:
  /// Throws if a name is not a folder. If the list is empty, any file may be opened.
  explicit Roots(const std::vector<std::string>& folders);

  /// Returns the real path, with symbolic links followed. A relative path starts at the first root.
  /// Throws if the path lies outside every root, without saying whether such a file exists.
  [[nodiscard]] std::string resolve(const std::string& path) const;

  /// Returns a real path as `status` shows it: relative to the first root, if it lies there.
  [[nodiscard]] std::string shorten(const std::string& real_path) const;

  [[nodiscard]] const std::vector<std::string>& folders() const { return prefixes_; }

 private:
  std::vector<std::string> prefixes_;  ///< Real paths that end with a slash.
};

}  // namespace teravox
