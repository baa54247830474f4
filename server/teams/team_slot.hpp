// The team that a service has now. One with --join-file has none at times, and many in its life.
#pragma once

#include <condition_variable>
#include <mutex>

#include "server/teams/team.hpp"

namespace teravox {

class TeamSlot {
 public:
  /// This is how long a request waits for a team. It is 0 if no other team can come.
  double wait_s = 0;

  [[nodiscard]] bool may_change() const { return wait_s > 0; }
  /// Returns null if there is no team.
  [[nodiscard]] std::shared_ptr<Team> get() const;
  /// Returns the team before.
  std::shared_ptr<Team> set(std::shared_ptr<Team> team);
  /// Empties the slot if it holds this team.
  void withdraw(const Team& team);
  /// Also returns the number of teams so far.
  [[nodiscard]] std::pair<std::shared_ptr<Team>, Index> with_generation() const;

  /// Waits for a team, and tells the caller so. Throws if none comes in time.
  [[nodiscard]] std::shared_ptr<Team> await(const CallerLink& caller) const;
  /// Waits until there is a team, or until there is none. Returns false if it gave up.
  bool await(bool has_team, double seconds, const std::stop_token& cancelled) const;

  /// Frees some of the present team's cubes. See Residency::drop().
  Index drop(const std::function<bool(const CubeRecord&)>& is_unwanted) const;

  /// Requests that lost a team take turns on the next, so that one which ends it again takes no
  /// other with it. No request waits long for its turn, which lasts as long as the result does.
  [[nodiscard]] std::shared_ptr<void> take_turn(const std::stop_token& cancelled);

 private:
  mutable std::mutex mutex_;
  mutable std::condition_variable_any changed_;
  std::shared_ptr<Team> team_;
  Index generation_ = 0;
  bool is_turn_taken_ = false;
};

}  // namespace teravox
