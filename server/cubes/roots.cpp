#include "server/cubes/roots.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "common/base/error.hpp"
#include "common/base/text.hpp"

namespace teravox {

namespace fs = std::filesystem;

Roots::Roots(const std::vector<std::string>& folders) {
  for (const std::string& folder : folders) {
    std::error_code error;
    const fs::path real = fs::canonical(folder, error);
    if (error || !fs::is_directory(real, error))
      throw Error(fmt::format("{}: not a folder that can be a root; check the path", folder));
    prefixes_.push_back((real / "").string());
  }
}

std::string Roots::resolve(const std::string& path) const {
  const std::string name = printable(path);
  if (path.empty() || path.find('\0') != std::string::npos)
    throw Error(fmt::format("'{}' is not a file name", name));
  std::error_code error;
  const fs::path full =
      prefixes_.empty() ? fs::absolute(path, error) : fs::path(prefixes_.front()) / path;
  // Only a path that exists whole has had all its links followed. Any other is never opened.
  const fs::path real = fs::canonical(full, error);
  std::error_code ignored;
  const std::string place = ((error ? fs::weakly_canonical(full, ignored) : real) / "").string();
  if (!prefixes_.empty() && std::ranges::none_of(prefixes_, [&](const std::string& prefix) {
        return place.starts_with(prefix);
      })) {
    throw Error(
        fmt::format("{}: outside the folders that this service may read; use a path under {}, or "
                    "start it with another --root",
                    name, prefixes_.front()));
  }
  if (error) {
    throw Error(fmt::format("{}: cannot open the file: {}; check the path{}", name, error.message(),
                            prefixes_.empty() || path.starts_with('/')
                                ? ""
                                : ", which starts at " + prefixes_.front()));
  }
  return real.string();
}

std::string Roots::shorten(const std::string& real_path) const {
  return !prefixes_.empty() && real_path.starts_with(prefixes_.front())
             ? real_path.substr(prefixes_.front().size())
             : real_path;
}

}  // namespace teravox
