#include "server/teams/team_slot.hpp"

#include <fmt/format.h>

#include "common/protocol/framing.hpp"

namespace teravox {

std::shared_ptr<Team> TeamSlot::get() const {
  const std::scoped_lock lock(mutex_);
  return team_;
}

std::shared_ptr<Team> TeamSlot::set(std::shared_ptr<Team> team) {
  const std::scoped_lock lock(mutex_);
  generation_ += team ? 1 : 0;
  changed_.notify_all();
  return std::exchange(team_, std::move(team));
}

void TeamSlot::withdraw(const Team& team) {
  std::shared_ptr<Team> withdrawn;
  const std::scoped_lock lock(mutex_);
  if (team_.get() == &team) withdrawn.swap(team_);
  changed_.notify_all();
}

std::pair<std::shared_ptr<Team>, Index> TeamSlot::with_generation() const {
  const std::scoped_lock lock(mutex_);
  return {team_, generation_};
}

bool TeamSlot::await(bool has_team, double seconds, const std::stop_token& cancelled) const {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, cancelled, std::chrono::duration<double>(seconds),
                           [&] { return (team_ != nullptr) == has_team; });
}

std::shared_ptr<Team> TeamSlot::await(const CallerLink& caller) const {
  constexpr double telling_interval_s = 0.2;
  const Stopwatch waiting;
  while (true) {
    const std::shared_ptr<Team> team = get();
    if (team && !team->cluster.is_abandoned()) return team;
    if (caller.cancelled.stop_requested()) throw cancellation();
    if (!caller.outwaits && waiting.seconds() >= wait_s)
      throw Error(fmt::format("the service has had no clients for {:g} s; start a team with "
                              "`teravox-server --join`, or raise the server's --team-wait",
                              wait_s),
                  Fault::unreachable);
    std::unique_lock lock(mutex_);
    if (changed_.wait_for(lock, caller.cancelled, std::chrono::duration<double>(telling_interval_s),
                          [&] { return team_ != team; }))
      continue;
    lock.unlock();
    if (caller.progress) caller.progress(waiting_for_clients, 0);
  }
}

Index TeamSlot::drop(const std::function<bool(const CubeRecord&)>& is_unwanted) const {
  const std::shared_ptr<Team> team = get();
  return team ? team->residency.drop(is_unwanted) : 0;
}

std::shared_ptr<void> TeamSlot::take_turn(const std::stop_token& cancelled) {
  std::unique_lock lock(mutex_);
  if (!changed_.wait_for(lock, cancelled, std::chrono::seconds(2),
                         [this] { return !is_turn_taken_; }))
    return nullptr;
  is_turn_taken_ = true;
  lock.unlock();
  return {this, [this](void* /*slot*/) {
            const std::scoped_lock ending(mutex_);
            is_turn_taken_ = false;
            changed_.notify_all();
          }};
}

}  // namespace teravox
