#include "server/cubes/cube_registry.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/text.hpp"
#include "server/cubes/on_demand.hpp"
#include "server/teams/team.hpp"

namespace teravox {
namespace {

bool is_temporary(const std::string& name) { return name.starts_with("@~"); }

/// Returns the derived cubes that an on-demand cube reads. Any other cube reads none.
std::vector<const CubeRecord*> derived_inputs(const CubeRecord& record) {
  std::vector<const CubeRecord*> inputs;
  if (!record.formula) return inputs;
  for (const Formula::Input& input : record.formula->inputs) {
    if (input.record && input.record->is_derived()) inputs.push_back(input.record.get());
  }
  return inputs;
}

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
  for (const CubeRecord* input : derived_inputs(*record)) {
    if (!holders_.contains(input))
      throw Error(input->metadata.name + " was closed or replaced just now; try again");
  }
  add_holder(*record);
  forget(job.team().residency, [&](const Entry& old) { return old.record->key() == record->key(); });
  entries_.push_back(entry);
}

void CubeRegistry::add_holder(const CubeRecord& record) {
  if (++holders_[&record] > 1) return;
  for (const CubeRecord* input : derived_inputs(record)) add_holder(*input);
}

void CubeRegistry::remove_holder(const CubeRecord& record, std::set<const CubeRecord*>& freed) {
  if (--holders_.at(&record) > 0) return;
  holders_.erase(&record);
  freed.insert(&record);
  for (const CubeRecord* input : derived_inputs(record)) remove_holder(*input, freed);
}

std::optional<Index> CubeRegistry::forget(Residency& residency,
                                          const std::function<bool(const Entry&)>& goes) {
  if (std::ranges::none_of(entries_, goes)) return std::nullopt;
  std::set<const CubeRecord*> freed;
  for (const Entry& entry : entries_) {
    if (goes(entry)) remove_holder(*entry.record, freed);
  }
  const Index bytes = residency.drop([&](const CubeRecord& one) { return freed.contains(&one); });
  std::erase_if(entries_, goes);
  return bytes;
}

bool CubeRegistry::holds(const Record& record) const {
  const std::scoped_lock lock(mutex_);
  return holders_.contains(record.get());
}

std::vector<CubeRegistry::Record> CubeRegistry::named_cubes() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Record> records;
  for (const Entry& entry : entries_) {
    if (entry.record->is_derived()) records.push_back(entry.record);
  }
  return records;
}

std::optional<Index> CubeRegistry::close(const Job& job, const std::string& key) {
  const std::scoped_lock lock(mutex_);
  const auto has_key = [&](const Entry& entry) { return entry.record->key() == key; };
  for (const Entry& entry : entries_) {
    if (has_key(entry) && !entry.belongs_to_guests)
      job.require_owner("close " + printable(entry.record->metadata.name));
  }
  // A derived cube is held for as long as it has a name, since its recipe can make it again.
  if (key.starts_with('@')) return forget(job.team().residency, has_key);
  std::erase_if(entries_, has_key);
  const Index bytes =
      job.team().residency.drop([&](const CubeRecord& record) { return record.key() == key; });
  return bytes > 0 ? std::optional(bytes) : std::nullopt;
}

void CubeRegistry::close_temporaries(UserId user, Residency& residency) {
  const std::scoped_lock lock(mutex_);
  forget(residency, [user](const Entry& entry) { return entry.temporary_of == user; });
}

}  // namespace teravox
