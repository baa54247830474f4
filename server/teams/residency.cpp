#include "server/teams/residency.hpp"

#include <fmt/format.h>
#include <cctype>

#include "common/base/text.hpp"
#include "common/host/memory.hpp"
#include "common/steps/files.hpp"
#include "server/log.hpp"
#include "server/teams/digest.hpp"
#include "server/teams/team.hpp"

namespace teravox {
/// One cube is admitted at a time, so that two cannot both be promised the same free memory. That
/// takes a moment, and their filling then overlaps. A load of the same cube is waited for.
class Residency::Admission {
 public:
  Admission(Residency& residency, const std::stop_token& cancelled,
            const CubeRecord* record = nullptr)
      : residency_(residency) {
    std::unique_lock lock(residency.mutex_);
    const auto loads_it = [record](const Promise& other) {
      return record != nullptr && other.loading && other.loading->has_voxels_of(*record);
    };
    if (!residency.admitted_.wait(lock, cancelled, [&] {
          return !residency.admitting_ && std::ranges::none_of(residency.promises_, loads_it);
        }))
      throw cancellation();
    residency.admitting_ = true;
  }
  Admission(const Admission&) = delete;
  Admission& operator=(const Admission&) = delete;
  ~Admission() {
    const std::scoped_lock lock(residency_.mutex_);
    residency_.admitting_ = false;
    residency_.admitted_.notify_all();
  }

 private:
  Residency& residency_;
};

namespace {

using Mode = StorageOptions::Mode;

/// A first pass over a whole file is wasted on a small box, which may also fit in memory by itself.
bool suits(const Placement& placement, const Box& box, Want want) {
  const bool reads_the_disk =
      placement.sources ? placement.source_tier() == Tier::disk : placement.is_left_in_its_file();
  if (!reads_the_disk || want >= Want::glance) return true;
  const bool is_most = 2 * box.volume() >= placement.loaded().volume();
  if (!placement.is_or_reads([](const Placement& one) { return one.is_stopgap.load(); }))
    return is_most || placement.is_digested;
  return (want == Want::picture && is_most) ||
         (want == Want::statistics && placement.is_digested && box == placement.loaded());
}

}  // namespace

std::shared_ptr<Placement> Residency::find(const CubeRecord& record, const Box& box, Want want) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<Placement> best;
  for (const auto& placement : placements_) {
    if (placement->record()->has_voxels_of(record) && placement->loaded().contains(box) &&
        suits(*placement, box, want) && (!best || placement->storage().tier < best->storage().tier))
      best = placement;
  }
  if (best) best->last_use = ++uses_;
  return best;
}

std::shared_ptr<Placement> Residency::load(Job& job,
                                           const std::shared_ptr<const CubeRecord>& record,
                                           const Box& box, Want want) {
  if (want == Want::once && record->allows_seeking && rules_.storage.mode != Mode::resident)
    return open_streamed(job, record, box);
  if (auto stopgap = stopgap_for(job, record, box, want)) return stopgap;
  std::optional<Admission> admission(std::in_place, *this, job.caller().cancelled, record.get());
  if (auto loaded = find(*record, box, want)) return loaded;

  const Box& whole = record->metadata.box;
  const Mode mode = rules_.storage.mode;
  // A file that cannot be read in parts is copied whole, so that a shared service inflates it once.
  const bool takes_whole =
      rules_.loads_whole_cubes && want != Want::once &&
      ((mode != Mode::resident &&
        (want == Want::glance || (!record->allows_seeking && mode == Mode::streamed))) ||
       (mode != Mode::streamed && !make_room(job, job.team().partition_of(whole))));
  const Partition partition = job.team().partition_of(takes_whole ? whole : box);
  const Tier tier = choose_tier(job, record->metadata.name, partition, mode);
  if (tier == Tier::disk && record->allows_seeking) {
    auto streamed = stream(job, record, partition.whole());
    streamed->is_stopgap = false;
    return streamed;
  }
  const Reservation reservation = promise(job, partition, tier, record);
  admission.reset();

  auto placement =
      std::make_shared<Placement>(job.cluster(), record, partition, reservation.storage);
  job.begin("loading");
  job.run(LoadStep{
      {placement->id(), partition.whole()}, record->origin, record->identity, reservation.storage});
  if (want == Want::once) return placement;
  add(placement);
  if (!rules_.storage.summary_cache.empty() && record->allows_seeking && partition.whole() == whole)
    gather_digest(job, *placement);
  return placement;
}

std::shared_ptr<Placement> Residency::stopgap_for(Job& job,
                                                  const std::shared_ptr<const CubeRecord>& record,
                                                  const Box& box, Want want) {
  const Box& whole = record->metadata.box;
  if (want == Want::everything || !record->allows_seeking || rules_.storage.mode == Mode::resident)
    return nullptr;
  const bool serves =
      whole.volume() > large_cube_voxels &&
      (want == Want::glance || (want == Want::picture && 2 * box.volume() >= whole.volume()));
  const bool may_be_cached =
      !rules_.storage.summary_cache.empty() && want != Want::glance && box == whole;
  if (!serves && !may_be_cached) return nullptr;
  std::optional<Admission> admission(std::in_place, *this, job.caller().cancelled);
  if (auto loaded = find(*record, box, want)) return loaded;
  auto stopgap = stream(job, record, whole);
  admission.reset();
  if (!serves) gather_digest(job, *stopgap, FirstPassStep::Extent::cached);
  return serves || stopgap->is_digested ? stopgap : nullptr;
}

std::shared_ptr<Placement> Residency::stream(Job& job,
                                             const std::shared_ptr<const CubeRecord>& record,
                                             const Box& box) {
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& placement : placements_) {
      if (placement->record()->has_voxels_of(*record) && placement->loaded() == box)
        return placement;
    }
    // Otherwise the digests of one box after another would fill the memory.
    std::erase_if(placements_, [&](const auto& old) {
      return old->record()->has_voxels_of(*record) && old->is_left_in_its_file() &&
             old->loaded() != record->metadata.box;
    });
    if (record->series) close_old_steps();
  }
  auto placement = open_streamed(job, record, box);
  add(placement);
  return placement;
}

void Residency::close_old_steps() {
  constexpr std::size_t most_streamed_steps = 32;
  std::map<std::uint64_t, const Placement*, std::greater<>> steps;
  for (const auto& placement : placements_) {
    if (placement->record()->series && placement->is_left_in_its_file())
      steps.emplace(placement->last_use, placement.get());
  }
  if (steps.size() >= most_streamed_steps)
    erase([oldest = steps.rbegin()->second](const Placement& one) { return &one == oldest; });
}

std::shared_ptr<Placement> Residency::open_streamed(Job& job,
                                                    const std::shared_ptr<const CubeRecord>& record,
                                                    const Box& box) {
  auto placement = std::make_shared<Placement>(job.cluster(), record, job.team().partition_of(box),
                                               storage_on(job, Tier::disk));
  placement->is_stopgap = true;
  job.run(LoadStep{
      {placement->id(), box}, record->origin, record->identity, placement->storage(), true});
  return placement;
}

Residency::Reservation Residency::reserve(Job& job, const std::string& name, const Box& box,
                                          bool may_stream) {
  const Admission admission(*this, job.caller().cancelled);
  const Partition partition = job.team().partition_of(box);
  const Tier tier =
      choose_tier(job, name, partition, may_stream ? rules_.storage.mode : Mode::resident);
  return promise(job, partition, tier, nullptr);
}

Residency::Reservation Residency::promise(const Job& job, const Partition& partition, Tier tier,
                                          std::shared_ptr<const CubeRecord> loading) {
  Storage storage = storage_on(job, tier);
  std::unique_lock lock(mutex_);
  const auto entry = promises_.insert(
      promises_.end(),
      {tier == Tier::disk ? job.team().partition_of({}) : partition, std::move(loading)});
  lock.unlock();
  return {std::move(storage), {&*entry, [this, entry](const void* /*promise*/) {
                                 const std::scoped_lock ending(mutex_);
                                 promises_.erase(entry);
                                 admitted_.notify_all();
                               }}};
}

Storage Residency::storage_on(const Job& job, Tier tier) const {
  return streaming_sizes(job.team().clients, rules_.memory_limit,
                         {tier, 0, 0, rules_.storage.scratch});
}

Index Residency::room_for_a_digest(const Job& job, Index wanted) {
  wanted = lesser(wanted, memory_to_stream_in(job.team().clients, rules_.memory_limit) / 3);
  if (rules_.memory_limit == 0) return wanted;
  const std::scoped_lock lock(mutex_);
  // So little comes out of the working memory that the limit leaves uncounted.
  constexpr Index least = Index{1} << 20;
  return greater(least, lesser(wanted, evict_for(wanted)));
}

void Residency::add(const std::shared_ptr<Placement>& placement) {
  const std::scoped_lock lock(mutex_);
  erase([&](const Placement& old) {
    if (!old.record()->has_voxels_of(*placement->record())) return false;
    // Otherwise the copies and digests of one box after another would pile up.
    if (old.sources && old.loaded() != old.record()->metadata.box) return true;
    return placement->loaded().contains(old.loaded()) &&
           placement->storage().tier <= old.storage().tier;
  });
  // It must not keep an input alive whose memory is no longer counted.
  const auto was_dropped = [&](const Placement& one) {
    return &one != placement.get() && !one.is_left_in_its_file() &&
           std::ranges::count(placements_, &one, &std::shared_ptr<Placement>::get) == 0;
  };
  if (placement->is_or_reads(was_dropped)) return;
  placement->last_use = ++uses_;
  placements_.push_back(placement);
}

std::shared_ptr<void> Residency::begin_remaking(const CubeRecord& record,
                                                const std::stop_token& cancelled) {
  std::unique_lock lock(mutex_);
  if (!admitted_.wait(lock, cancelled, [&] { return remaking_.insert(&record).second; }))
    throw cancellation();
  lock.unlock();
  return {this, [this, &record](void* /*residency*/) {
            const std::scoped_lock ending(mutex_);
            remaking_.erase(&record);
            admitted_.notify_all();
          }};
}

Index Residency::drop(const std::function<bool(const CubeRecord&)>& is_unwanted) {
  const std::scoped_lock lock(mutex_);
  Index bytes = 0;
  for (const auto& placement : placements_)
    bytes += is_unwanted(*placement->record()) ? placement->bytes() : 0;
  erase([&](const Placement& placement) { return is_unwanted(*placement.record()); });
  return bytes;
}

void Residency::erase(const std::function<bool(const Placement&)>& goes) {
  std::erase_if(placements_, [&](const auto& placement) { return placement->is_or_reads(goes); });
}

std::vector<std::shared_ptr<Placement>> Residency::list() {
  const std::scoped_lock lock(mutex_);
  return placements_;
}

Charge Residency::charge(const std::string& what, Index bytes, const std::string& remedy) {
  const auto refusal = [&](Index room, const char* where) {
    return Error(fmt::format(
        "{} needs {} of memory, and {} is free {}; {}", what, size_text(static_cast<double>(bytes)),
        size_text(static_cast<double>(greater<Index>(0, room))), where, remedy));
  };
  const std::scoped_lock lock(mutex_);
  if (const Index room = rules_.memory_limit > 0 ? evict_for(0, bytes) : 0;
      room < 0 && working_.counted(bytes) > 0)
    throw refusal(room + bytes, "under --memory-limit");
  while (bytes > WorkingMemory::free_bytes && bytes > available_memory()) {
    if (!forget_a_large_result()) throw refusal(available_memory(), "on the server's machine");
  }
  // What the allocator keeps is not counted, and would come on top of the limit. Ordinary frames
  // do not count toward it, and keep their buffers.
  if (rules_.memory_limit > 0 && bytes >= mapped_block_bytes && working_.counted(bytes) > 0)
    return_freed_memory();
  return working_.add(bytes);
}

Charge Residency::charge_if_room(Index bytes) {
  const std::scoped_lock lock(mutex_);
  return rules_.memory_limit == 0 || room_under_limit(bytes) >= 0 ? working_.add(bytes) : nullptr;
}

Index Residency::room_under_limit(Index working) const {
  Index room = rules_.memory_limit - working_.counted(working);
  for (const Promise& other : promises_) room -= other.partition.bytes_needed();
  for (const auto& placement : placements_) room -= placement->bytes_needed();
  return room;
}

bool Residency::forget_a_large_result() {
  return std::ranges::any_of(placements_, &Placement::forget_a_large_result);
}

std::vector<const Placement*> Residency::idle_placements() const {
  std::map<const Placement*, Index> users;
  std::multimap<std::uint64_t, const Placement*> unused;
  for (const auto& placement : placements_) {
    if (placement->record()->is_derived() && !placement->sources) continue;
    users[placement.get()] = placement.use_count() - 1;
    if (users[placement.get()] == 0) unused.emplace(placement->last_use, placement.get());
  }
  std::vector<const Placement*> idle;
  while (!unused.empty()) {
    const Placement& next = *idle.emplace_back(unused.extract(unused.begin()).mapped());
    if (!next.sources) continue;
    // An input becomes idle once the on-demand cubes that read it have gone.
    for (const auto& input : next.sources->cubes) {
      if (const auto found = users.find(input.get()); found != users.end() && --found->second == 0)
        unused.emplace(input->last_use, input.get());
    }
  }
  return idle;
}

Index Residency::evict_for(Index bytes, Index working) {
  while (room_under_limit(working) < bytes && working_.counted(working) > 0 &&
         forget_a_large_result()) {
  }
  const Index room = room_under_limit(working);
  if (room >= bytes) return room;
  std::vector<const Placement*> idle = idle_placements();
  std::size_t count = 0;
  Index freed = 0;
  for (; room + freed < bytes && count < idle.size(); ++count) freed += idle[count]->bytes_needed();
  if (room + freed < bytes) return room;
  idle.resize(count);
  for (const Placement* placement : idle)
    log_info("dropping " + placement->record()->metadata.name + " to make room");
  std::erase_if(placements_,
                [&](const auto& one) { return std::ranges::count(idle, one.get()) > 0; });
  return room + freed;
}

std::optional<Shortfall> Residency::make_room(Job& job, const Partition& partition) {
  std::vector<Partition> promised;
  std::optional<Index> under_limit;
  {
    const std::scoped_lock lock(mutex_);
    if (rules_.memory_limit > 0) under_limit = evict_for(partition.bytes_needed());
    for (const Promise& other : promises_) promised.push_back(other.partition);
  }
  while (true) {
    auto lacking = find_shortfall(partition, promised, job.run(DescribeStep{}), under_limit);
    const std::scoped_lock lock(mutex_);
    if (!lacking || (under_limit && partition.bytes_needed() > *under_limit) ||
        !forget_a_large_result())
      return lacking;
  }
}

bool Residency::fits_the_hosts(Job& job, const Partition& partition) {
  if (job.team().backend() != "cuda") return false;
  std::vector<ClientDescription> hosts = job.run(DescribeStep{});
  for (ClientDescription& host : hosts) {
    host.memory_pool = "host";
    host.free_bytes.on_device = host.free_bytes.on_host;
  }
  std::vector<Partition> promised;
  const std::scoped_lock lock(mutex_);
  for (const Promise& other : promises_) promised.push_back(other.partition);
  return !find_shortfall(
      partition, promised, hosts,
      rules_.memory_limit > 0 ? std::optional(room_under_limit(0)) : std::nullopt);
}

Tier Residency::choose_tier(Job& job, const std::string& name, const Partition& partition,
                            Mode mode) {
  if (mode == Mode::streamed) return Tier::disk;
  const std::optional<Shortfall> lacking = make_room(job, partition);
  if (!lacking) return Tier::device;
  if (mode == Mode::automatic) return fits_the_hosts(job, partition) ? Tier::host : Tier::disk;
  const auto size = [](Index bytes) { return size_text(static_cast<double>(bytes)); };
  throw Error(
      fmt::format("{}: {} voxels need {} of memory in all, {} of it {}, where {} is free; use more "
                  "clients on more GPUs or nodes, take a part with --box, or close another cube",
                  name, shape_text(partition.whole().shape()), size(partition.bytes_needed()),
                  size(lacking->needed), lacking->where, size(lacking->available)));
}

}  // namespace teravox
