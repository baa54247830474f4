// Where a path really leads, once its symbolic links are followed.
#pragma once

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

namespace teravox {

struct RealPath {
  explicit RealPath(const std::filesystem::path& path) {
    text = std::filesystem::canonical(path, error);
    std::error_code ignored;
    if (error) text = std::filesystem::weakly_canonical(path, ignored);
  }

  /// Each root is a real path that ends with a slash. If there are none, every path passes.
  [[nodiscard]] bool lies_under(const std::vector<std::string>& roots) const {
    const std::string place = text.ends_with('/') || text.empty() ? text : text + '/';
    return roots.empty() || std::ranges::any_of(roots, [&](const std::string& root) {
             return place.starts_with(root);
           });
  }

  /// Only a path that exists whole has had all its links followed. Never open any other.
  std::error_code error;
  std::string text;
};

}  // namespace teravox
