// A cube as a team holds it, resident or streamed. The clients free it when its last user lets go.
#pragma once

#include <algorithm>
#include <any>
#include <atomic>
#include <deque>
#include <limits>
#include <mutex>
#include <string>

#include "common/base/guarded.hpp"
#include "common/geometry/partition.hpp"
#include "common/steps/storage.hpp"
#include "server/cubes/cube_record.hpp"
#include "server/teams/cluster.hpp"

namespace teravox {

/// A cube that lends its voxels to other clients, and how it is shared out.
struct Lender {
  HoldingId cube;
  const Partition& partition;
  const Storage& storage;
};

struct Digest;

class Placement {
 public:
  Placement(Cluster& cluster, std::shared_ptr<const CubeRecord> record, Partition partition,
            Storage storage = {})
      : holding_(cluster),
        record_(std::move(record)),
        partition_(std::move(partition)),
        storage_(std::move(storage)) {}

  [[nodiscard]] HoldingId id() const { return holding_.id(); }
  [[nodiscard]] const std::shared_ptr<const CubeRecord>& record() const { return record_; }
  [[nodiscard]] const Partition& partition() const { return partition_; }
  /// Returns the part of the cube that the clients hold.
  [[nodiscard]] const Box& loaded() const { return partition_.whole(); }
  [[nodiscard]] Index bytes() const {
    return sources ? sources->copy_bytes : loaded().volume() * Index{sizeof(float)};
  }
  [[nodiscard]] const Storage& storage() const { return storage_; }
  [[nodiscard]] Lender lender() const { return {id(), partition_, storage_}; }
  /// Says whether the voxels lie only in the cube's own file.
  [[nodiscard]] bool is_left_in_its_file() const {
    return storage_.tier == Tier::disk && record_->allows_seeking;
  }
  /// Returns what counts toward --memory-limit.
  [[nodiscard]] Index bytes_needed() const {
    if (sources) return sources->copy_bytes + digest_bytes;
    return storage_.tier == Tier::disk ? digest_bytes.load() : partition_.bytes_needed();
  }

  /// What an on-demand cube reads. Its own store counts as streamed, whatever these are.
  struct Sources {
    std::vector<std::shared_ptr<Placement>> cubes;
    std::vector<std::shared_ptr<Holding>> copies;
    Index copy_bytes = 0;
    /// These keep room for the copies until the residency counts them.
    std::vector<std::shared_ptr<const void>> promises;
    Tier tier = Tier::device;  ///< This is the slowest of them all.

    void add(const std::shared_ptr<Placement>& cube) {
      cubes.push_back(cube);
      tier = greater(tier, cube->source_tier());
    }
  };
  /// Only an on-demand cube has this. It is set before any other request sees the placement.
  std::optional<Sources> sources;

  /// Returns where the voxels lie that a step really reads.
  [[nodiscard]] Tier source_tier() const { return sources ? sources->tier : storage_.tier; }
  /// Says whether this placement passes a test, or reads one that does.
  [[nodiscard]] bool is_or_reads(const std::function<bool(const Placement&)>& test) const {
    const auto passes = [&](const auto& cube) { return cube->is_or_reads(test); };
    return test(*this) || (sources && std::ranges::any_of(sources->cubes, passes));
  }

  /// A stopgap streams a cube that may well fit, for requests that should not wait for its loading.
  std::atomic<bool> is_stopgap = false;
  // Only digest.cpp sets these three. The digest is null until a first pass has been asked for.
  Guarded<std::shared_ptr<Digest>> digest;
  std::atomic<Index> digest_bytes = 0;
  std::atomic<bool> is_digested = false;

  std::uint64_t last_use = 0;  ///< The Residency sets this, under its own mutex.

  /// Returns the result cached under this key, or computes it if there is none or if `afresh` is
  /// set. Only the newest `most_results` are kept. A large result must hold a Charge for itself.
  template <class Compute>
  auto remembered(const std::string& key, bool afresh, Compute compute, bool is_large = false) {
    using Result = decltype(compute());
    std::unique_lock lock(mutex_);
    const auto known = std::ranges::find(results_, key, &Remembered::key);
    if (known != results_.end() && !afresh) return std::any_cast<Result>(known->result);
    lock.unlock();
    Result result = compute();
    lock.lock();
    std::erase_if(results_, [&](const Remembered& one) { return one.key == key; });
    if (results_.size() == most_results) results_.pop_front();
    results_.push_back({key, result, is_large});
    return result;
  }

  /// Forgets the oldest large result. Returns false if there is none.
  bool forget_a_large_result() {
    const std::scoped_lock lock(mutex_);
    const auto oldest = std::ranges::find_if(results_, &Remembered::is_large);
    if (oldest == results_.end()) return false;
    results_.erase(oldest);
    return true;
  }

 private:
  struct Remembered {
    std::string key;
    std::any result;
    bool is_large;
  };
  static constexpr std::size_t most_results = 32;

  Holding holding_;
  std::shared_ptr<const CubeRecord> record_;
  Partition partition_;
  Storage storage_;
  std::mutex mutex_;
  std::deque<Remembered> results_;
};

}  // namespace teravox
