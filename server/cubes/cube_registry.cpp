#include "server/cubes/cube_registry.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/astro/times.hpp"
#include "common/base/text.hpp"
#include "server/cubes/on_demand.hpp"
#include "server/service.hpp"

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

/// Returns null unless the cube's own file has an axis of time that the cube leaves out.
std::shared_ptr<const Series> series_within(const CubeRecord& record) {
  Series series{record.origin, {}};
  try {
    series.times = step_times(*record.metadata.axes, series.warnings);
  } catch (const Error& error) {
    throw Error(record.metadata.name + ": " + error.what());
  }
  return series.times.empty() ? nullptr : std::make_shared<Series>(std::move(series));
}

}  // namespace

std::string derived_key(const Job& job, const std::string& name) {
  const std::string ending = fmt::format(" (user {})", job.caller().user.id);
  return is_temporary(name) && !name.ends_with(ending) ? name + ending : name;
}

CubeRegistry::Record CubeRegistry::open(const Job& job, const CubeOrigin& origin,
                                        const std::shared_ptr<const Series>& series) {
  // The steps of one file share their parts, which need looking at only once.
  std::map<std::vector<std::string>, FileIdentity> now;
  forget_files(job, [&](const CubeRecord& record) {
    if (record.key() != origin.path) return false;
    if (!now.contains(record.parts)) now[record.parts] = joint_identity_of(record.parts);
    return now.at(record.parts) != record.identity.file;
  });
  {
    const std::scoped_lock lock(mutex_);
    for (const Entry& entry : files_) {
      // A file that was opened as a step of a pattern is no series by itself.
      const bool is_of_a_pattern = entry.record->series && !entry.record->series->files.empty();
      if (entry.record->origin == origin && (series || !is_of_a_pattern)) return entry.record;
    }
  }
  const auto reader = open_cube(origin);
  const auto record =
      std::make_shared<CubeRecord>(CubeRecord{.metadata = reader->metadata(),
                                              .origin = origin,
                                              .identity = reader->identity(),
                                              .allows_seeking = reader->allows_seeking(),
                                              .format = reader->format(),
                                              .parts = reader->parts(),
                                              .series = series,
                                              .step = origin.step});
  if (!series) record->series = series_within(*record);
  return record;
}

void CubeRegistry::forget_files(const Job& job,
                                const std::function<bool(const CubeRecord&)>& is_stale) {
  job.service().team.drop(is_stale);
  const std::scoped_lock lock(mutex_);
  std::erase_if(files_, [&](const Entry& entry) { return is_stale(*entry.record); });
}

CubeRegistry::Record CubeRegistry::open_derived(const Job& job, const std::string& name) const {
  const std::string key = derived_key(job, name);
  const std::scoped_lock lock(mutex_);
  if (const auto found = derived_.find(key); found != derived_.end()) return found->second.record;
  if (is_temporary(name))
    throw Error(printable(name) +
                ": this connection has no such temporary cube; one ends with the connection that "
                "made it, and no other can use it");
  std::string held;
  for (const auto& [other, entry] : derived_) {
    if (!is_temporary(other)) held += (held.empty() ? "it holds " : ", ") + other;
  }
  throw Error(fmt::format(
      "{}: the service holds no such derived cube; {}", printable(name),
      held.empty() ? "make one in a running service with --as, or write ./ before a file's name"
                   : held));
}

void CubeRegistry::note_use(const Job& job, const Record& record) {
  const bool is_guest = job.caller().user.is_guest;
  const std::scoped_lock lock(mutex_);
  for (Entry& entry : files_) {
    if (!entry.record->has_voxels_of(*record)) continue;
    entry = {record, entry.belongs_to_guests && is_guest};
    return;
  }
  files_.push_back({record, is_guest});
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
  if (const auto old = derived_.find(name); old != derived_.end()) {
    if (!overwrite && !job.derivation.kept_names.contains(name))
      throw Error(
          fmt::format("--as: the service already holds {}; add --overwrite to replace it, or "
                      "choose another name",
                      name));
    if (!old->second.belongs_to_guests) job.require_owner("replace " + name);
    return;
  }
  const auto own = temporaries_.find(job.caller().user.id);
  if (is_temporary(name) && own != temporaries_.end() &&
      std::ssize(own->second) >= most_temporaries)
    throw Error(fmt::format("this connection has its limit of {} temporary cubes; close some",
                            most_temporaries));
}

void CubeRegistry::keep(Job& job, const Record& record, bool overwrite) {
  const std::scoped_lock lock(mutex_);
  const std::string& key = record->derived_name;
  check_may_replace(job, key, overwrite);
  // The connection may have ended, and then nobody would close the cube.
  if (is_temporary(key) && job.caller().cancelled.stop_requested()) throw cancellation();
  for (const CubeRecord* input : derived_inputs(*record)) {
    if (!holders_.contains(input))
      throw Error(input->metadata.name + " was closed or replaced just now; try again");
  }
  add_holder(*record);
  if (derived_.contains(key)) forget(job.service().team, {key});
  derived_[key] = {record, job.caller().user.is_guest};
  job.derivation.kept_names.insert(key);
  if (is_temporary(key)) temporaries_[job.caller().user.id].insert(key);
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

Index CubeRegistry::forget(const TeamSlot& team, const std::set<std::string>& keys) {
  std::set<const CubeRecord*> freed;
  for (const std::string& key : keys) remove_holder(*derived_.at(key).record, freed);
  const Index bytes = team.drop([&](const CubeRecord& one) { return freed.contains(&one); });
  for (const std::string& key : keys) derived_.erase(key);
  return bytes;
}

bool CubeRegistry::holds(const Record& record) const {
  const std::scoped_lock lock(mutex_);
  return holders_.contains(record.get());
}

std::vector<CubeRegistry::Record> CubeRegistry::named_cubes() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Record> records;
  records.reserve(derived_.size());
  for (const auto& [key, entry] : derived_) records.push_back(entry.record);
  return records;
}

std::optional<Index> CubeRegistry::close(const Job& job, const std::string& key) {
  const auto check_owner = [&job](const Entry& entry) {
    if (!entry.belongs_to_guests)
      job.require_owner("close " + printable(entry.record->metadata.name));
  };
  const std::scoped_lock lock(mutex_);
  // A derived cube is held for as long as it has a name, since its recipe can make it again.
  if (const auto named = derived_.find(key); named != derived_.end()) {
    check_owner(named->second);
    if (is_temporary(key)) temporaries_.at(job.caller().user.id).erase(key);
    return forget(job.service().team, {key});
  }
  const auto is_file = [&](const CubeRecord& one) { return !one.is_derived() && one.goes_by(key); };
  for (const Entry& entry : files_) {
    if (is_file(*entry.record)) check_owner(entry);
  }
  // A file's cube may have gone with a team, and its user need not know of that.
  const bool was_used =
      std::erase_if(files_, [&](const Entry& entry) { return is_file(*entry.record); }) > 0;
  const Index bytes = job.service().team.drop(is_file);
  return bytes > 0 || (was_used && job.service().team.may_change()) ? std::optional(bytes)
                                                                    : std::nullopt;
}

void CubeRegistry::close_temporaries(UserId user, const TeamSlot& team) {
  const std::scoped_lock lock(mutex_);
  if (const auto own = temporaries_.extract(user)) forget(team, own.mapped());
}

}  // namespace teravox
