// The cubes that a team holds, and the memory that they may take. Each is held once, whoever asked.
#pragma once

#include <condition_variable>
#include <list>
#include <set>

#include "common/options/storage_options.hpp"
#include "server/job.hpp"
#include "server/teams/memory_budget.hpp"
#include "server/teams/placement.hpp"
#include "server/teams/working_memory.hpp"

namespace teravox {

/// What a request wants of a cube. One that wants little need not wait until the cube is loaded.
enum class Want : std::uint8_t {
  everything,
  statistics,  ///< The cube's digest would do.
  picture,     ///< A rough digest would do.
  glance,      ///< It reads its box once, and needs no digest.
  once,        ///< It glances at many cubes, so none should be kept for it.
};

class Residency {
 public:
  struct Rules {
    /// A shared service loads a whole cube if it fits, since the next request may want another
    /// part. A private one loads only what is asked for.
    bool loads_whole_cubes = true;
    Index memory_limit = 0;  ///< 0 means that there is no limit.
    StorageOptions storage = {};
  };

  explicit Residency(Rules rules) : rules_(std::move(rules)) {}

  /// Returns null unless the team holds this box of the cube, in a way that suits the request.
  std::shared_ptr<Placement> find(const CubeRecord& record, const Box& box,
                                  Want want = Want::everything);
  /// Loads or streams a box of a file's cube, or waits for the request that is loading it already.
  std::shared_ptr<Placement> load(Job& job, const std::shared_ptr<const CubeRecord>& record,
                                  const Box& box, Want want);

  /// While this lives, room is promised to voxels that have not been added yet.
  struct Reservation {
    Storage storage;
    std::shared_ptr<const void> promise;
  };
  /// Finds room for a box of new voxels. If they neither fit nor may be streamed, the error calls
  /// them `name`.
  [[nodiscard]] Reservation reserve(Job& job, const std::string& name, const Box& box,
                                    bool may_stream = true);
  /// Drops idle cubes to make room for a streamed cube's digest. Returns how much it may take.
  [[nodiscard]] Index room_for_a_digest(const Job& job, Index wanted);

  [[nodiscard]] Storage storage_on(const Job& job, Tier tier) const;

  void add(const std::shared_ptr<Placement>& placement);

  /// Waits until no other request is making a derived cube again. This one is, while the result
  /// lives.
  [[nodiscard]] std::shared_ptr<void> begin_remaking(const CubeRecord& record,
                                                     const std::stop_token& cancelled);

  /// Counts working memory. To make room, it forgets large results and then drops idle cubes. If
  /// that is not enough, the error says that `what` needs the bytes, and ends with `remedy`.
  [[nodiscard]] Charge charge(const std::string& what, Index bytes, const std::string& remedy);
  /// Returns null unless the bytes fit under the limit as things are.
  [[nodiscard]] Charge charge_if_room(Index bytes);
  /// Counts memory that is in use already.
  [[nodiscard]] Charge count(Index bytes) { return working_.add(bytes); }

  /// Lets go of some cubes, and returns their bytes. Each is freed when its last request ends.
  /// On-demand cubes that read them go too, and are set up again when they are next wanted.
  Index drop(const std::function<bool(const CubeRecord&)>& is_unwanted);

  [[nodiscard]] const StorageOptions& storage_options() const { return rules_.storage; }
  [[nodiscard]] Index memory_limit() const { return rules_.memory_limit; }
  [[nodiscard]] std::vector<std::shared_ptr<Placement>> list();

 private:
  class Admission;
  struct Promise {
    Partition partition;
    std::shared_ptr<const CubeRecord> loading;  ///< It is null unless this is a file's cube.
  };

  Reservation promise(const Job& job, const Partition& partition, Tier tier,
                      std::shared_ptr<const CubeRecord> loading);
  /// Returns the placement that streams just this box from the cube's file. Hold an Admission.
  std::shared_ptr<Placement> stream(Job& job, const std::shared_ptr<const CubeRecord>& record,
                                    const Box& box);
  std::shared_ptr<Placement> open_streamed(Job& job,
                                           const std::shared_ptr<const CubeRecord>& record,
                                           const Box& box);
  /// Returns a stopgap, if that can serve the request at once.
  std::shared_ptr<Placement> stopgap_for(Job& job, const std::shared_ptr<const CubeRecord>& record,
                                         const Box& box, Want want);
  /// Drops idle cubes if that makes a new one fit under the limit. Otherwise says what is lacking.
  std::optional<Shortfall> make_room(Job& job, const Partition& partition);
  Tier choose_tier(Job& job, const std::string& name, const Partition& partition,
                   StorageOptions::Mode mode);
  bool fits_the_hosts(Job& job, const Partition& partition);

  // Call these with the mutex held. `working` is more working memory that is wanted.
  [[nodiscard]] Index room_under_limit(Index working) const;
  bool forget_a_large_result();
  /// Each streamed step keeps files open on the clients, and a series may have thousands.
  void close_old_steps();
  /// Also erases the on-demand cubes that read those which go.
  void erase(const std::function<bool(const Placement&)>& goes);
  /// Returns the placements that no request uses and that can be made again at little cost, in the
  /// order in which they should go.
  [[nodiscard]] std::vector<const Placement*> idle_placements() const;
  /// Frees what it can if that makes `bytes` fit, and returns the room that is then left.
  Index evict_for(Index bytes, Index working = 0);

  Rules rules_;
  WorkingMemory working_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<Placement>> placements_;
  std::uint64_t uses_ = 0;
  std::list<Promise> promises_;
  std::set<const CubeRecord*> remaking_;
  bool admitting_ = false;
  std::condition_variable_any admitted_;
};

}  // namespace teravox
