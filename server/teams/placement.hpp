// A cube as it lies in a team's memory. The clients free it when its last user lets go.
#pragma once

#include <algorithm>
#include <any>
#include <deque>
#include <mutex>
#include <string>

#include "common/geometry/partition.hpp"
#include "server/cubes/cube_record.hpp"
#include "server/teams/cluster.hpp"

namespace teravox {

/// A cube that lends its voxels to other clients, and how it is shared out.
struct Lender {
  HoldingId cube;
  const Partition& partition;
};

class Placement {
 public:
  Placement(Cluster& cluster, std::shared_ptr<const CubeRecord> record, Partition partition)
      : holding_(cluster), record_(std::move(record)), partition_(std::move(partition)) {}

  [[nodiscard]] HoldingId id() const { return holding_.id(); }
  [[nodiscard]] const std::shared_ptr<const CubeRecord>& record() const { return record_; }
  [[nodiscard]] const Partition& partition() const { return partition_; }
  /// Returns the part of the cube that the clients hold.
  [[nodiscard]] const Box& loaded() const { return partition_.whole(); }
  [[nodiscard]] Index bytes() const { return loaded().volume() * Index{sizeof(float)}; }
  [[nodiscard]] Lender lender() const { return {id(), partition_}; }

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
  std::mutex mutex_;
  std::deque<Remembered> results_;
};

}  // namespace teravox
