#include "server/cubes/cube_registry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "common/base/text.hpp"
#include "server/teams/team.hpp"

namespace teravox {
namespace {

bool is_temporary(const std::string& name) { return name.starts_with("@~"); }

}  // namespace

std::string derived_key(const Job& job, const std::string& name) {
  const std::string ending = fmt::format(" (user {})", job.caller().user.id);
  return is_temporary(name) && !name.ends_with(ending) ? name + ending : name;
}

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

CubeRegistry::Record CubeRegistry::open_derived(const Job& job, const std::string& name) const {
  const std::string key = derived_key(job, name);
  const std::scoped_lock lock(mutex_);
  for (const Entry& entry : entries_) {
    if (entry.record->derived_name == key) return entry.record;
  }
  if (is_temporary(name))
    throw Error(printable(name) +
                ": this connection has no such temporary cube; one ends with the connection that "
                "made it, and no other can use it");
  std::string held;
  for (const Entry& entry : entries_) {
    if (entry.record->is_derived() && !entry.temporary_of)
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
  const std::string_view stem = std::string_view(name).substr(name.starts_with('~') ? 1 : 0);
  if (stem.empty() || stem.size() > 64 || !std::ranges::all_of(stem, is_plain))
    throw Error("--as: a name has 1 to 64 letters, digits and the signs _ - . +", Fault::usage);
  const std::scoped_lock lock(mutex_);
  check_may_replace(job, derived_key(job, '@' + name), overwrite);
}

void CubeRegistry::check_may_replace(const Job& job, const std::string& name,
                                     bool overwrite) const {
  Index other_temporaries = 0;
  for (const Entry& entry : entries_) {
    if (entry.record->derived_name != name) {
      other_temporaries += entry.temporary_of == job.caller().user.id ? 1 : 0;
      continue;
    }
    if (!overwrite)
      throw Error(
          fmt::format("--as: the service already holds {}; add --overwrite to replace it, or "
                      "choose another name",
                      name));
    if (!entry.belongs_to_guests) job.require_owner("replace " + name);
  }
  if (is_temporary(name) && other_temporaries >= most_temporaries)
    throw Error(fmt::format("this connection has its limit of {} temporary cubes; close some",
                            most_temporaries));
}

void CubeRegistry::keep(const Job& job, const Record& record, bool overwrite) {
  const std::scoped_lock lock(mutex_);
  check_may_replace(job, record->derived_name, overwrite);
  Entry entry{record, job.caller().user.is_guest};
  if (is_temporary(record->derived_name)) {
    // The connection may have ended, and then nobody would close the cube.
    if (job.caller().cancelled.stop_requested()) throw cancellation();
    entry.temporary_of = job.caller().user.id;
  }
  std::erase_if(entries_, [&](const Entry& old) {
    if (old.record->key() != record->key()) return false;
    job.team().residency.drop([&](const CubeRecord& one) { return &one == old.record.get(); });
    return true;
  });
  entries_.push_back(entry);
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

void CubeRegistry::close_temporaries(UserId user, Residency& residency) {
  const std::scoped_lock lock(mutex_);
  std::set<const CubeRecord*> own;
  for (const Entry& entry : entries_) {
    if (entry.temporary_of == user) own.insert(entry.record.get());
  }
  residency.drop([&](const CubeRecord& record) { return own.contains(&record); });
  std::erase_if(entries_, [&](const Entry& entry) { return entry.temporary_of == user; });
}

}  // namespace teravox
