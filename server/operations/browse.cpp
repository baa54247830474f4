// Lists a folder, leaving out whatever lies outside the roots.

#include <algorithm>
#include <filesystem>

#include "common/base/text.hpp"
#include "common/protocol/operations/browse.pb.h"
#include "server/operation.hpp"
#include "server/service.hpp"

namespace teravox {
namespace {

namespace fs = std::filesystem;
using Entry = wire::BrowseReply::Entry;

constexpr std::size_t most_entries = 20'000;

bool is_fits_name(const fs::path& path) {
  std::string name = upper_case(path.filename().string());
  if (name.ends_with(".GZ")) name.resize(name.size() - 3);
  return name.ends_with(".FITS") || name.ends_with(".FIT") || name.ends_with(".FTS") ||
         name.ends_with(".FZ");
}

/// Adds nothing for what the service may not open, or a viewer could not.
void add_entry(const Roots& roots, const fs::path& path, const std::string& name,
               std::vector<Entry>& entries) {
  std::error_code error;
  Entry entry;
  try {
    const std::string real = roots.resolve(path.string());
    entry.set_is_folder(fs::is_directory(real, error));
    entry.set_path(entry.is_folder() ? real : roots.shorten(path.string()));
  } catch (const Error&) {
    return;
  }
  if (!entry.is_folder() && !(is_fits_name(path) && fs::is_regular_file(path, error))) return;
  entry.set_name(name);
  if (entry.path().starts_with('@')) entry.set_path("./" + entry.path());
  if (!entry.is_folder()) entry.set_bytes(static_cast<Index>(fs::file_size(path, error)));
  entries.push_back(std::move(entry));
}

wire::BrowseReply browse(Job& job, const wire::BrowseRequest& request) {
  const Roots& roots = job.service().roots;
  const fs::path folder = roots.resolve(request.path().empty() ? "." : request.path());
  wire::BrowseReply reply;
  reply.set_path(folder.string());
  std::error_code error;
  reply.set_is_file(!fs::is_directory(folder, error));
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
  std::ranges::sort(entries.begin() + unsorted, entries.end(), {}, [](const Entry& entry) {
    return std::pair(!entry.is_folder(), upper_case(entry.name()));
  });
  reply.mutable_entries()->Add(entries.begin(), entries.end());
  return reply;
}

const OperationRegistration browse_operation(browse);

}  // namespace
}  // namespace teravox
