// The cubes that the service holds: one copy of each, whoever asked for it.
#pragma once

#include <condition_variable>
#include <list>
#include <memory>
#include <mutex>
#include <vector>

#include "server/teams/memory_budget.hpp"
#include "server/teams/placement.hpp"
#include "server/job.hpp"

namespace teravox {

class CubeStore {
 public:
  /// A shared service loads a whole cube if it fits, since the next request may want another part.
  /// A private one loads only what is asked for. A `memory_limit` of 0 is none.
  CubeStore(bool loads_whole_cubes, Index memory_limit)
      : loads_whole_cubes_(loads_whole_cubes), memory_limit_(memory_limit) {}

  /// Reads the header, unless a resident cube already has it. Forgets cubes whose file has changed.
  std::shared_ptr<const CubeRecord> open(const CubeOrigin& choice);

  /// A resident cube that has this box, loaded first if there is none.
  std::shared_ptr<Placement> acquire(Job& job, const std::shared_ptr<const CubeRecord>& source,
                                        const Box& box);

  /// Memory that is promised to voxels which the store does not hold, for as long as this lives.
  using Reservation = std::shared_ptr<const void>;
  /// Throws if a box of voxels would not fit.
  [[nodiscard]] Reservation reserve(Job& job, const std::string& name, const Box& box);

  /// Takes "@NAME". Throws, listing those there are, if there is no such cube.
  std::shared_ptr<const CubeRecord> open_derived(const std::string& name);
  /// Throws unless a new derived cube may have this name, which is given without the @.
  void check_name(const Job& job, const std::string& name, bool overwrite);
  void keep_derived(const Job& job, const std::shared_ptr<Placement>& cube, bool overwrite);

  /// Forgets every cube with this CubeRecord::key(), and returns them.
  std::vector<std::shared_ptr<Placement>> close(const Job& job, const std::string& key);
  [[nodiscard]] Index memory_limit() const { return memory_limit_; }

  [[nodiscard]] std::vector<std::shared_ptr<Placement>> list();

 private:
  class Admission;
  struct Promise {
    Box box;
    std::shared_ptr<const CubeRecord> loading;  ///< Null unless it is for a file's cube.
  };

  Reservation promise(Promise made);

  std::shared_ptr<Placement> find(const CubeRecord& source, const Box& box);
  /// Under the limit, drops idle cubes if that makes the box fit. Says what is lacking otherwise.
  std::optional<Shortfall> make_room(Job& job, const Box& box);
  void evict_for(Index bytes, int clients);
  void note_use(const Job& job, Placement& cube);

  bool loads_whole_cubes_;
  Index memory_limit_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<Placement>> cubes_;
  std::atomic<std::uint64_t> uses_ = 0;
  std::list<Promise> promises_;
  bool admitting_ = false;
  std::condition_variable_any admitted_;
};

}  // namespace teravox
