// The names, owners and metadata of the service's cubes. These outlive any team of clients.
#pragma once

#include <map>
#include <mutex>
#include <set>
#include <vector>

#include "server/cubes/cube_record.hpp"
#include "server/job.hpp"

namespace teravox {

class TeamSlot;

/// Returns the name under which the service holds the job's "@NAME". A name that starts with a
/// tilde is temporary and belongs to one user, so "@~a" becomes "@~a (user 3)".
std::string derived_key(const Job& job, const std::string& name);

class CubeRegistry {
 public:
  static constexpr Index most_temporaries = 10'000;  ///< This limit is for each user.

  using Record = std::shared_ptr<const CubeRecord>;

  /// Reads a file's header, unless it is known already. Forgets the file's cubes if it has changed.
  /// `series` is the one that the cube is a step of, if that is known.
  Record open(const Job& job, const CubeOrigin& origin,
              const std::shared_ptr<const Series>& series = nullptr);
  /// Forgets and frees the cubes of files that pass a test.
  void forget_files(const Job& job, const std::function<bool(const CubeRecord&)>& is_stale);
  /// `name` is "@NAME". If there is no such cube, the error lists the derived cubes that exist.
  Record open_derived(const Job& job, const std::string& name) const;

  /// Notes that a request has used a file's cube. Once the owner has used it, it is the owner's.
  void note_use(const Job& job, const Record& record);

  /// Throws unless a new derived cube may have this name, which is given without the @.
  void check_name(const Job& job, const std::string& name, bool overwrite) const;
  /// Gives a derived cube its name, and frees any cube that had it. The cube belongs to its maker.
  void keep(Job& job, const Record& record, bool overwrite);
  /// Says whether a derived cube has a name, or is an input of an on-demand cube that is held.
  [[nodiscard]] bool holds(const Record& record) const;
  [[nodiscard]] std::vector<Record> named_cubes() const;

  /// Forgets and frees every cube with this CubeRecord::key(). Returns the bytes that were freed,
  /// or nothing if the service did not hold such a cube.
  std::optional<Index> close(const Job& job, const std::string& key);
  /// Forgets and frees a user's temporary cubes. Cancel the user's requests first, so that none of
  /// them keeps another.
  void close_temporaries(UserId user, const TeamSlot& team);

 private:
  struct Entry {
    Record record;
    bool belongs_to_guests;
  };

  // Call these with the mutex held.
  void check_may_replace(const Job& job, const std::string& name, bool overwrite) const;
  void add_holder(const CubeRecord& record);
  void remove_holder(const CubeRecord& record, std::set<const CubeRecord*>& freed);
  /// Takes away the names of some derived cubes, and frees those that nothing holds any more.
  /// Returns the bytes of those.
  Index forget(const TeamSlot& team, const std::set<std::string>& keys);

  mutable std::mutex mutex_;
  std::vector<Entry> files_;
  std::map<std::string, Entry> derived_;
  std::map<UserId, std::set<std::string>> temporaries_;  ///< These are keys of `derived_`.
  /// A derived cube is held by its name, and by each on-demand cube that reads it and is held.
  std::map<const CubeRecord*, Index> holders_;
};

}  // namespace teravox
