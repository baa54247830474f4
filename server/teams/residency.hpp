// The cubes that a team holds, and the memory that they may take. Each is held once, whoever asked.
#pragma once

#include <condition_variable>
#include <list>

#include "server/job.hpp"
#include "server/teams/memory_budget.hpp"
#include "server/teams/placement.hpp"
#include "server/teams/working_memory.hpp"

namespace teravox {

class Residency {
 public:
  struct Rules {
    /// A shared service loads a whole cube if it fits, since the next request may want another
    /// part. A private one loads only what is asked for.
    bool loads_whole_cubes = true;
    Index memory_limit = 0;  ///< 0 means that there is no limit.
  };

  explicit Residency(Rules rules) : rules_(rules) {}

  /// Returns null unless the team holds this box of the cube.
  std::shared_ptr<Placement> find(const CubeRecord& record, const Box& box);
  /// Loads a box of a file's cube, or waits for the request that is loading it already.
  std::shared_ptr<Placement> load(Job& job, const std::shared_ptr<const CubeRecord>& record,
                                  const Box& box);

  /// While this lives, memory is promised to voxels that have not been added yet.
  using Reservation = std::shared_ptr<const void>;
  /// Throws if a box of voxels would not fit. `name` is what the error calls the box.
  [[nodiscard]] Reservation reserve(Job& job, const std::string& name, const Box& box);
  void add(const std::shared_ptr<Placement>& placement);

  /// Counts working memory. To make room, it forgets large results and then drops idle cubes. If
  /// that is not enough, the error says that `what` needs the bytes, and ends with `remedy`.
  [[nodiscard]] Charge charge(const std::string& what, Index bytes, const std::string& remedy);
  /// Returns null unless the bytes fit under the limit as things are.
  [[nodiscard]] Charge charge_if_room(Index bytes);
  /// Counts memory that is in use already.
  [[nodiscard]] Charge count(Index bytes) { return working_.add(bytes); }

  /// Lets go of some cubes, and returns their bytes. Each is freed when its last request ends.
  Index drop(const std::function<bool(const CubeRecord&)>& is_unwanted);

  [[nodiscard]] Index memory_limit() const { return rules_.memory_limit; }
  [[nodiscard]] std::vector<std::shared_ptr<Placement>> list();

 private:
  class Admission;
  struct Promise {
    Partition partition;
    std::shared_ptr<const CubeRecord> loading;  ///< It is null unless this is a file's cube.
  };

  Reservation promise(Promise made);
  /// Drops idle cubes if that makes a new one fit under the limit. Otherwise says what is lacking.
  std::optional<Shortfall> make_room(Job& job, const Partition& partition);
  void require_room(Job& job, const std::string& name, const Partition& partition);

  // Call these three with the mutex held. `working` is more working memory that is wanted.
  [[nodiscard]] Index room_under_limit(Index working) const;
  bool forget_a_large_result();
  /// Frees what it can if that makes `bytes` fit, and returns the room that is then left.
  Index evict_for(Index bytes, Index working = 0);

  Rules rules_;
  WorkingMemory working_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<Placement>> placements_;
  std::uint64_t uses_ = 0;
  std::list<Promise> promises_;
  bool admitting_ = false;
  std::condition_variable_any admitted_;
};

}  // namespace teravox
