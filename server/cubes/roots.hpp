// The folders whose files the service may open.
#pragma once

#include <string>
#include <vector>

#include "common/formats/cubes/cube_reader.hpp"

namespace teravox {

class Roots {
 public:
  static constexpr Index most_matches = 100'000;

  /// Throws if a name is not a folder. If the list is empty, any file may be opened.
  explicit Roots(const std::vector<std::string>& folders);

  /// Returns the real path, with symbolic links followed. A relative path starts at the first root.
  /// Throws if the path lies outside every root, without saying whether such a file exists.
  [[nodiscard]] std::string resolve(const std::string& path) const;

  /// Says whether a path has a wildcard, and names no file as it stands.
  [[nodiscard]] bool is_pattern(const std::string& path) const;
  /// Returns the files that a pattern matches, in order of their names. Throws if there are none,
  /// or if the pattern leads outside every root at any step.
  [[nodiscard]] std::vector<MatchedFile> match(const std::string& pattern) const;
  /// Returns a path from the first root or the working directory, without following any link.
  [[nodiscard]] std::string absolute(const std::string& path) const;

  /// Returns a real path as `status` shows it: relative to the first root, if it lies there.
  [[nodiscard]] std::string shorten(const std::string& real_path) const;

  [[nodiscard]] const std::vector<std::string>& folders() const { return prefixes_; }

 private:
  [[nodiscard]] Error outside(const std::string& path) const;
  /// Returns the entries of a folder whose names fit a part of a pattern.
  [[nodiscard]] std::vector<MatchedFile> entries_like(const MatchedFile& folder,
                                                      const std::string& part, bool is_last,
                                                      Index& looked_at) const;

  std::vector<std::string> prefixes_;  ///< Real paths that end with a slash.
};

}  // namespace teravox
