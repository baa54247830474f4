// Lists a folder, leaving out whatever lies outside the roots.

#include <algorithm>
#include <filesystem>
#include <map>

#include "common/base/text.hpp"
#include "common/protocol/operations/browse.pb.h"
#include "server/operation.hpp"
#include "server/service.hpp"

namespace teravox {
namespace {

namespace fs = std::filesystem;
using Entry = wire::BrowseReply::Entry;

constexpr std::size_t most_entries = 20'000;

bool is_cube_name(const fs::path& path) {
  std::string name = upper_case(path.filename().string());
  if (name.ends_with(".GZ")) name.resize(name.size() - 3);
  return is_among(fs::path(name).extension().native(),
                  {".FITS", ".FIT", ".FTS", ".FZ", ".H5", ".HDF5", ".HDF", ".HE5"});
}

Index bytes_in(const fs::path& path) {
  for (const fs::path& voxels : {path, path / "table.f0_TSM0", path / "image"}) {
    std::error_code error;
    // A link inside an image may lead outside the roots.
    if (voxels != path && fs::is_symlink(voxels, error)) continue;
    if (const auto bytes = fs::file_size(voxels, error); !error) return static_cast<Index>(bytes);
  }
  return 0;
}

/// Adds nothing for what the service may not open, or a viewer could not.
void add_entry(const Roots& roots, const fs::path& path, const std::string& name,
               std::vector<Entry>& entries) {
  std::error_code error;
  Entry entry;
  try {
    const std::string real = roots.resolve(path.string());
    const bool is_image = fs::is_directory(real, error) && is_image_folder(real) && name != "..";
    entry.set_is_folder(fs::is_directory(real, error) && !is_image);
    if (!entry.is_folder() && !is_image &&
        !(is_cube_name(path) && fs::is_regular_file(real, error)))
      return;
    entry.set_path(entry.is_folder() ? real : roots.shorten(path.string()));
  } catch (const Error&) {
    return;
  }
  entry.set_name(name);
  if (entry.path().starts_with('@')) entry.set_path("./" + entry.path());
  if (!entry.is_folder()) entry.set_bytes(bytes_in(path));
  entries.push_back(std::move(entry));
}

/// Adds a pattern for each three or more cubes whose names differ only in one number.
void add_patterns(std::vector<Entry>& entries) {
  constexpr const char* digits = "0123456789";
  std::map<std::string, Entry> patterns;
  for (const Entry& entry : entries) {
    const std::string& name = entry.name();
    if (entry.is_folder() || name.find_first_of("*?[\\") != std::string::npos) continue;
    for (auto at = name.find_first_of(digits); at != std::string::npos;) {
      const std::size_t end = lesser(name.size(), name.find_first_not_of(digits, at));
      const std::string own = name.substr(0, at) + "[0-9]*" + name.substr(end);
      Entry& pattern = patterns[own];
      pattern.set_name(own);
      pattern.set_path(fs::path(entry.path()).replace_filename(own).string());
      pattern.set_bytes(pattern.bytes() + entry.bytes());
      pattern.set_files(pattern.files() + 1);
      at = name.find_first_of(digits, end);
    }
  }
  for (auto& [name, pattern] : patterns) {
    if (pattern.files() >= 3) entries.push_back(std::move(pattern));
  }
}

wire::BrowseReply browse(Job& job, const wire::BrowseRequest& request) {
  const Roots& roots = job.service().roots;
  wire::BrowseReply reply;
  if (!request.path().empty() && roots.is_pattern(request.path())) {
    static_cast<void>(roots.match(request.path()));
    reply.set_path(roots.absolute(request.path()));
    reply.set_is_file(true);
    return reply;
  }
  const fs::path folder = roots.resolve(request.path().empty() ? "." : request.path());
  reply.set_path(folder.string());
  std::error_code error;
  reply.set_is_file(!fs::is_directory(folder, error) || is_image_folder(folder));
  if (reply.is_file()) return reply;

  std::vector<Entry> entries;
  if (folder != folder.parent_path()) add_entry(roots, folder.parent_path(), "..", entries);
  for (const std::string& root : entries.empty() ? roots.folders() : std::vector<std::string>()) {
    if (fs::path(root) != folder / "") add_entry(roots, root, root, entries);
  }
  const Index unsorted = std::ssize(entries);
  for (fs::directory_iterator next(folder, error);
       !error && next != fs::directory_iterator() && !reply.is_cut_short(); next.increment(error)) {
    if (job.caller().cancelled.stop_requested()) throw cancellation();
    const std::string name = next->path().filename().string();
    if (!name.starts_with('.')) add_entry(roots, next->path(), name, entries);
    reply.set_is_cut_short(entries.size() >= most_entries);
  }
  if (error)
    throw Error(printable(folder.string()) + ": cannot list the folder: " + error.message());
  if (request.lists_patterns()) add_patterns(entries);
  std::ranges::sort(entries.begin() + unsorted, entries.end(), {}, [](const Entry& entry) {
    return std::tuple(!entry.is_folder(), entry.files() == 0, upper_case(entry.name()));
  });
  reply.mutable_entries()->Add(entries.begin(), entries.end());
  return reply;
}

const OperationRegistration browse_operation(browse);

}  // namespace
}  // namespace teravox
