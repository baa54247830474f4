#include "server/teams/residency.hpp"

#include <fmt/format.h>
#include <cctype>

#include "common/base/text.hpp"
#include "common/host/memory.hpp"
#include "common/steps/files.hpp"
#include "server/log.hpp"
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

std::shared_ptr<Placement> Residency::find(const CubeRecord& record, const Box& box) {
  const std::scoped_lock lock(mutex_);
  for (const auto& placement : placements_) {
    if (!placement->record()->has_voxels_of(record) || !placement->loaded().contains(box)) continue;
    placement->last_use = ++uses_;
    return placement;
  }
  return nullptr;
}

std::shared_ptr<Placement> Residency::load(Job& job,
                                           const std::shared_ptr<const CubeRecord>& record,
                                           const Box& box) {
  std::optional<Admission> admission(std::in_place, *this, job.caller().cancelled, record.get());
  if (auto loaded = find(*record, box)) return loaded;
  Partition partition = job.team().partition_of(record->metadata.box);
  if (!rules_.loads_whole_cubes || make_room(job, partition)) {
    partition = job.team().partition_of(box);
    require_room(job, record->metadata.name, partition);
  }
  const Reservation reservation = promise({partition, record});
  admission.reset();
  auto placement = std::make_shared<Placement>(job.cluster(), record, partition);
  job.begin("loading");
  job.run(LoadStep{{placement->id(), partition.whole()}, record->origin, record->identity});
  add(placement);
  return placement;
}

Residency::Reservation Residency::reserve(Job& job, const std::string& name, const Box& box) {
  const Admission admission(*this, job.caller().cancelled);
  const Partition partition = job.team().partition_of(box);
  require_room(job, name, partition);
  return promise({partition, nullptr});
}

Residency::Reservation Residency::promise(Promise made) {
  std::unique_lock lock(mutex_);
  const auto entry = promises_.insert(promises_.end(), std::move(made));
  lock.unlock();
  return {&*entry, [this, entry](const void* /*promise*/) {
            const std::scoped_lock ending(mutex_);
            promises_.erase(entry);
            admitted_.notify_all();
          }};
}

void Residency::add(const std::shared_ptr<Placement>& placement) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(placements_, [&](const auto& old) {
    return old->record()->has_voxels_of(*placement->record()) &&
           placement->loaded().contains(old->loaded());
  });
  placement->last_use = ++uses_;
  placements_.push_back(placement);
}

Index Residency::drop(const std::function<bool(const CubeRecord&)>& is_unwanted) {
  const std::scoped_lock lock(mutex_);
  Index bytes = 0;
  std::erase_if(placements_, [&](const auto& placement) {
    const bool goes = is_unwanted(*placement->record());
    if (goes) bytes += placement->bytes();
    return goes;
  });
  return bytes;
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
  return working_.add(bytes);
}

Charge Residency::charge_if_room(Index bytes) {
  const std::scoped_lock lock(mutex_);
  return rules_.memory_limit == 0 || room_under_limit(bytes) >= 0 ? working_.add(bytes) : nullptr;
}

Index Residency::room_under_limit(Index working) const {
  Index room = rules_.memory_limit - working_.counted(working);
  for (const Promise& other : promises_) room -= other.partition.bytes_needed();
  for (const auto& placement : placements_) room -= placement->partition().bytes_needed();
  return room;
}

bool Residency::forget_a_large_result() {
  return std::ranges::any_of(placements_, &Placement::forget_a_large_result);
}

Index Residency::evict_for(Index bytes, Index working) {
  while (room_under_limit(working) < bytes && working_.counted(working) > 0 &&
         forget_a_large_result()) {
  }
  const Index room = room_under_limit(working);
  std::vector<const Placement*> idle;
  for (const auto& placement : placements_) {
    if (placement.use_count() == 1 && !placement->record()->is_derived())
      idle.push_back(placement.get());
  }
  std::ranges::sort(idle, {}, &Placement::last_use);
  std::size_t count = 0;
  Index freed = 0;
  for (; room + freed < bytes && count < idle.size(); ++count)
    freed += idle[count]->partition().bytes_needed();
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

void Residency::require_room(Job& job, const std::string& name, const Partition& partition) {
  const std::optional<Shortfall> lacking = make_room(job, partition);
  if (!lacking) return;
  const auto size = [](Index bytes) { return size_text(static_cast<double>(bytes)); };
  throw Error(
      fmt::format("{}: {} voxels need {} of memory in all, {} of it {}, where {} is free; use more "
                  "clients on more GPUs or nodes, take a part with --box, or close another cube",
                  name, shape_text(partition.whole().shape()), size(partition.bytes_needed()),
                  size(lacking->needed), lacking->where, size(lacking->available)));
}

}  // namespace teravox
