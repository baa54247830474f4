#include "server/cubes/cube_registry.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/text.hpp"
#include "server/teams/team.hpp"

namespace teravox {

CubeRegistry::Record CubeRegistry::open(const Job& job, const CubeOrigin& origin) {
  const auto is_stale = [&, now = identity_of(origin.path)](const CubeRecord& record) {
    return record.key() == origin.path && record.identity.file != now;
  };
  job.team().residency.drop(is_stale);
  {
    const std::scoped_lock lock(mutex_);
    std::erase_if(entries_, [&](const Entry& entry) { return is_stale(*entry.record); });
    for (const Entry& entry : entries_) {
      if (!entry.record->is_derived() && entry.record->origin == origin) return entry.record;
    }
  }
  const auto reader = open_cube(origin);
  return std::make_shared<CubeRecord>(CubeRecord{.metadata = reader->metadata(),
                                                 .origin = origin,
                                                 .identity = reader->identity(),
                                                 .allows_seeking = reader->allows_seeking()});
}

CubeRegistry::Record CubeRegistry::open_derived(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  std::string held;
  for (const Entry& entry : entries_) {
    if (entry.record->derived_name == name) return entry.record;
    if (entry.record->is_derived())
      held += (held.empty() ? "it holds " : ", ") + entry.record->derived_name;
  }
  throw Error(fmt::format(
      "{}: the service holds no such derived cube; {}", printable(name),
      held.empty() ? "make one in a running service with --as, or write ./ before a file's name"
                   : held));
}

void CubeRegistry::note_use(const Job& job, const Record& record) {
  const bool is_guest = job.caller().user.is_guest;
  const std::scoped_lock lock(mutex_);
  for (Entry& entry : entries_) {
    if (!entry.record->has_voxels_of(*record)) continue;
    entry = {record, entry.belongs_to_guests && is_guest};
    return;
  }
  entries_.push_back({record, is_guest});
}

void CubeRegistry::check_name(const Job& job, const std::string& name, bool overwrite) const {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-.+").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (name.empty() || name.size() > 64 || !std::ranges::all_of(name, is_plain))
    throw Error("--as: a name has 1 to 64 letters, digits and the signs _ - . +", Fault::usage);
  const std::scoped_lock lock(mutex_);
  check_may_replace(job, '@' + name, overwrite);
}

void CubeRegistry::check_may_replace(const Job& job, const std::string& name,
                                     bool overwrite) const {
  for (const Entry& entry : entries_) {
    if (entry.record->derived_name != name) continue;
    if (!overwrite)
      throw Error(
          fmt::format("--as: the service already holds {}; add --overwrite to replace it, or "
                      "choose another name",
                      name));
    if (!entry.belongs_to_guests) job.require_owner("replace " + name);
  }
}

void CubeRegistry::keep(const Job& job, const Record& record, bool overwrite) {
  const std::scoped_lock lock(mutex_);
  check_may_replace(job, record->derived_name, overwrite);
  std::erase_if(entries_, [&](const Entry& old) {
    if (old.record->key() != record->key()) return false;
    job.team().residency.drop([&](const CubeRecord& one) { return &one == old.record.get(); });
    return true;
  });
  entries_.push_back({record, job.caller().user.is_guest});
}

bool CubeRegistry::holds(const Record& record) const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::count(entries_, record, &Entry::record) > 0;
}

std::optional<Index> CubeRegistry::close(const Job& job, const std::string& key) {
  const std::scoped_lock lock(mutex_);
  for (const Entry& entry : entries_) {
    if (entry.record->key() == key && !entry.belongs_to_guests)
      job.require_owner("close " + printable(entry.record->metadata.name));
  }
  const auto has_key = [&](const CubeRecord& record) { return record.key() == key; };
  const auto forgotten =
      std::erase_if(entries_, [&](const Entry& entry) { return has_key(*entry.record); });
  const Index bytes = job.team().residency.drop(has_key);
  // A derived cube is held for as long as it has a name, since its recipe can make it again.
  return bytes > 0 || (forgotten > 0 && key.starts_with('@')) ? std::optional(bytes) : std::nullopt;
}

}  // namespace teravox
