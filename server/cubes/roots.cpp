#include "server/cubes/roots.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <filesystem>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/host/real_path.hpp"

namespace teravox {

namespace fs = std::filesystem;

namespace {

bool has_wildcard(const std::string& path) {
  return path.find_first_of("*?[") != std::string::npos;
}

}  // namespace

Roots::Roots(const std::vector<std::string>& folders) {
  for (const std::string& folder : folders) {
    std::error_code error;
    const fs::path real = fs::canonical(folder, error);
    if (error || !fs::is_directory(real, error))
      throw Error(fmt::format("{}: not a folder that can be a root; check the path", folder));
    prefixes_.push_back((real / "").string());
  }
}

std::string Roots::absolute(const std::string& path) const {
  if (path.empty() || path.find('\0') != std::string::npos)
    throw Error(fmt::format("'{}' is not a file name", printable(path)));
  std::error_code error;
  return prefixes_.empty() ? fs::absolute(path, error) : fs::path(prefixes_.front()) / path;
}

Error Roots::outside(const std::string& path) const {
  return Error(
      fmt::format("{}: outside the folders that this service may read; use a path under {}, or "
                  "start it with another --root",
                  printable(path), prefixes_.front()));
}

std::string Roots::resolve(const std::string& path) const {
  const RealPath real(absolute(path));
  if (!real.lies_under(prefixes_)) throw outside(path);
  if (real.error) {
    throw Error(fmt::format(
        "{}: cannot open the file: {}; check the path{}", printable(path), real.error.message(),
        prefixes_.empty() || path.starts_with('/') ? ""
                                                   : ", which starts at " + prefixes_.front()));
  }
  return real.text;
}

bool Roots::is_pattern(const std::string& path) const {
  std::error_code error;
  return has_wildcard(path) && !fs::exists(fs::symlink_status(absolute(path), error));
}

std::vector<MatchedFile> Roots::entries_like(const MatchedFile& folder, const std::string& part,
                                             bool is_last, Index& looked_at) const {
  const auto entry_called = [&](const std::string& name) {
    return MatchedFile{fs::path(folder.path) / name, fs::path(folder.name) / name};
  };
  std::error_code error;
  // A folder's own name may have brackets in it.
  if (!has_wildcard(part) || (!is_last && fs::exists(entry_called(part).path, error)))
    return {entry_called(part)};
  const RealPath real(folder.path);
  if (!real.lies_under(prefixes_)) return {{"", folder.name}};
  std::vector<MatchedFile> entries;
  for (fs::directory_iterator next(real.text, error);
       !real.error && !error && next != fs::directory_iterator(); next.increment(error)) {
    const std::string name = next->path().filename();
    if (++looked_at > 20 * most_matches) break;
    if (::fnmatch(part.c_str(), name.c_str(), FNM_PERIOD) != 0) continue;
    entries.push_back({fs::path(real.text) / name, entry_called(name).name});
  }
  // A folder that cannot be listed may hold channels, which must not go missing unnoticed.
  if (error && error != std::errc::not_a_directory && error != std::errc::no_such_file_or_directory)
    throw Error(printable(folder.name) + ": cannot list the folder: " + error.message());
  return entries;
}

std::vector<MatchedFile> Roots::match(const std::string& pattern) const {
  const std::string name = printable(pattern);
  static_cast<void>(absolute(pattern));
  std::vector<std::string> parts;
  for (const std::string_view part : split(pattern, '/')) {
    if (!part.empty()) parts.emplace_back(part);
  }
  std::vector<MatchedFile> found{pattern.starts_with('/') ? MatchedFile{"/", "/"}
                                                          : MatchedFile{absolute("."), ""}};
  Index looked_at = 0;
  for (const std::string& part : parts) {
    for (const MatchedFile& folder : std::exchange(found, {})) {
      for (MatchedFile& entry : entries_like(folder, part, &part == &parts.back(), looked_at)) {
        if (entry.path.empty()) throw outside(pattern);
        found.push_back(std::move(entry));
      }
      if (std::ssize(found) > most_matches || ++looked_at > 20 * most_matches)
        throw Error(
            fmt::format("{}: the pattern matches over {} files, or searches over {}; narrow it",
                        name, most_matches, 20 * most_matches));
    }
  }
  std::vector<MatchedFile> files;
  for (const MatchedFile& entry : found) {
    std::error_code error;
    const fs::file_status status = fs::symlink_status(entry.path, error);
    // The folder of a name that was listed is a real path already.
    const bool is_real = has_wildcard(parts.back()) && !fs::is_symlink(status);
    if (!is_real && !RealPath(entry.path).lies_under(prefixes_)) throw outside(pattern);
    if (fs::exists(status))
      files.push_back({is_real ? entry.path : resolve(entry.name), entry.name});
  }
  if (files.empty())
    throw Error(
        fmt::format("{}: no file has this name, or matches it as a pattern; check the path", name));
  std::ranges::sort(files, {}, &MatchedFile::name);
  return files;
}

std::string Roots::shorten(const std::string& real_path) const {
  return !prefixes_.empty() && real_path.starts_with(prefixes_.front())
             ? real_path.substr(prefixes_.front().size())
             : real_path;
}

}  // namespace teravox
