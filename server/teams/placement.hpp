// A cube in the clients' memory. They free it when the last user lets go.
#pragma once

#include <algorithm>
#include <any>
#include <atomic>
#include <deque>
#include <mutex>
#include <string>

#include "common/astro/cube_metadata.hpp"
#include "server/teams/cluster.hpp"

namespace teravox {

/// A cube's header, and the file that it came from.
struct CubeRecord {
  CubeOrigin choice;
  FileIdentity identity;
  std::vector<Index> planes;  ///< With the HDU, these tell a file's cubes apart.
  CubeMetadata description;
  /// For a derived cube, which exists in memory only: "@NAME". The file is then its ancestor's.
  std::string derived_name = {};
  std::string lineage = {};          ///< The commands that made it, a line for each.
  SpectralOverrides overrides = {};  ///< Those that the description has built in.

  [[nodiscard]] bool is_derived() const { return !derived_name.empty(); }
  /// What tells it from cubes of other files.
  [[nodiscard]] const std::string& key() const { return is_derived() ? derived_name : choice.path; }
};

class Placement {
 public:
  Placement(Cluster& cluster, std::shared_ptr<const CubeRecord> source, const Box& loaded)
      : holding_(cluster), source_(std::move(source)), loaded_(loaded) {}

  [[nodiscard]] HoldingId id() const { return holding_.id(); }
  [[nodiscard]] const std::shared_ptr<const CubeRecord>& source() const { return source_; }
  /// The part that is in memory, and that the clients' partition divides.
  [[nodiscard]] const Box& loaded() const { return loaded_; }
  [[nodiscard]] Index bytes() const { return loaded_.volume() * Index{sizeof(float)}; }

  /// A derived cube is its maker's. A file's cube is the owner's once the owner has used it.
  std::atomic<bool> belongs_to_guests = false;
  std::atomic<std::uint64_t> last_use = 0;  ///< On the store's count.

  /// The result remembered under this key, unless `afresh` or there is none. The newest few are
  /// kept.
  template <class Compute>
  auto remembered(const std::string& key, bool afresh, Compute compute) {
    using Result = decltype(compute());
    std::unique_lock lock(mutex_);
    const auto known = std::ranges::find(results_, key, &Remembered::first);
    if (known != results_.end() && !afresh) return std::any_cast<Result>(known->second);
    lock.unlock();
    Result result = compute();
    lock.lock();
    std::erase_if(results_, [&](const Remembered& one) { return one.first == key; });
    if (results_.size() == most_results) results_.pop_front();
    results_.emplace_back(key, result);
    return result;
  }

 private:
  using Remembered = std::pair<std::string, std::any>;
  static constexpr std::size_t most_results = 32;

  Holding holding_;
  std::shared_ptr<const CubeRecord> source_;
  Box loaded_;
  std::mutex mutex_;
  std::deque<Remembered> results_;
};

}  // namespace teravox
